/**
 * The shapes that dvr_widget/widget/view.py sends.
 *
 * @typedef {[left: number, top: number, width: number, height: number]} Box
 * @typedef {{surface: number, label: string, box: Box, outline: [number, number][]}} Stamp
 * @typedef {{name: string, title: string, box: Box, px_per_mm: number, stamps: Stamp[]}} Panel
 * @typedef {{design: string, seq: number, about: string, audit: string, cautions: string[], panels: Panel[]}} Candidate
 *
 * @typedef {object} Row
 * @property {string} id
 * @property {string} name
 * @property {string} place
 * @property {number | null} otherSeq
 * @property {number[]} surfaces
 * @property {string} seen
 * @property {string} source
 * @property {string} note
 * @property {boolean} quarantined
 * @property {string} status
 * @property {string} meaning
 * @property {string} summary
 * @property {string[]} evidence
 * @property {string | null} answer
 * @property {{bound: string, text: string}[]} levers
 * @property {{disposition: string, reason: string, by: string} | null} judgment
 *
 * @typedef {object} DesignRecord
 * @property {string} intent
 * @property {{stop: string, title: string, reason: string, by: string, rate: string | null} | null} review
 * @property {Row[]} rows
 * @property {string[]} open
 * @property {{seq: number, lines: string[], path: string} | null} promotion
 *
 * @typedef {object} Traits
 * @property {string} _refusal
 * @property {DataView<ArrayBuffer>} _picture
 * @property {Candidate} _candidate
 * @property {DesignRecord} _record
 * @property {string[]} _buttons
 * @property {string} _progress
 * @property {string} _notice
 *
 * @typedef {import("@anywidget/types").AnyModel<Traits>} Model
 * @typedef {{error: string, message: string}} Refusal
 * @typedef {(action: string, details?: object) => Promise<Refusal | null>} Ask
 */

export {};
