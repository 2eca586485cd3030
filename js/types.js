/**
 * The shapes that dvr_widget/widget/ sends.
 *
 * @typedef {[x: number, y: number]} Point
 * @typedef {[left: number, top: number, width: number, height: number]} Box
 * @typedef {{surface: number, label: string, box: Box, outline: Point[]}} Stamp
 * @typedef {{name: string, title: string, box: Box, px_per_mm: number, stamps: Stamp[]}} Panel
 *
 * @typedef {object} Place A piece of glass, an air gap, a join, a surface, or the whole lens.
 * @property {"glass" | "air" | "cement" | "surface" | "system"} kind
 * @property {string} name
 * @property {number[]} surfaces
 * @property {string[]} lines
 * @property {"under" | "over" | "unmeasured" | null} mark
 * @property {[token: string, words: string][]} classes
 *
 * @typedef {object} Candidate
 * @property {string} design
 * @property {number} seq
 * @property {string} key Tells this design from any other, in any workspace.
 * @property {string} about
 * @property {string} audit
 * @property {string[]} cautions
 * @property {boolean} hasPicture
 * @property {Panel[]} panels
 * @property {Place[]} places
 *
 * @typedef {{disposition: string, reason: string, by: string}} Answer
 * @typedef {Answer & {seq: number, seen: string, then: string, now: string, caution: string | null}} Precedent
 * @typedef {{bound: string, text: string, target: string, unit: string, ask: string | null, also: string[]}} Lever
 *
 * @typedef {object} Row
 * @property {string} id
 * @property {string} group
 * @property {string} name
 * @property {string} place
 * @property {number} seq
 * @property {number[]} surfaces
 * @property {string} seen
 * @property {string} source
 * @property {string} note
 * @property {boolean} quarantined
 * @property {string} status
 * @property {string} meaning
 * @property {string} summary
 * @property {string[]} evidence
 * @property {string | null} answer The measurement that a decline carries.
 * @property {Lever[]} levers
 * @property {Precedent[]} before
 *
 * @typedef {object} DesignRecord
 * @property {string} intent
 * @property {{stop: string, title: string, reason: string, by: string, rate: string | null} | null} review
 * @property {string[] | null} missed The names of places; null until an eye has looked.
 * @property {string[]} cautions Candidates that are left out.
 * @property {number} nOpen
 * @property {string[]} open The first few.
 * @property {{seq: number, lines: string[], path: string} | null} promotion
 * @property {{seq: number, label: string, config: number | null, nOpen: number, nUnder: number, isReviewed: boolean}[]} strip
 *
 * @typedef {{name: string, label: string, unit: string, value: string, source: string}} Field
 * @typedef {{name: string, outlines: Point[][]}} Side
 * @typedef {{sides: Side[], changes: string[][]}} Comparison
 *
 * @typedef {object} Trial
 * @property {number} number
 * @property {number} seq
 * @property {string[]} ids
 * @property {string[]} levers
 * @property {string} variables
 * @property {boolean} isFixed
 * @property {string[]} notMet
 * @property {string[]} costs
 * @property {string} declineReason
 * @property {Side[]} sides
 * @property {string[][]} readings
 *
 * @typedef {object} Traits
 * @property {string} _refusal
 * @property {[token: string, meaning: string][]} _glossary
 * @property {DataView<ArrayBuffer>} _picture
 * @property {Candidate} _candidate
 * @property {{limits: Field[], config: number, nConfigs: number}} _settings
 * @property {Field[] | null} _targets
 * @property {Row[]} _rows
 * @property {Record<string, Answer | undefined>} _answers
 * @property {DesignRecord} _record
 * @property {Trial | null} _trial
 * @property {string[]} _buttons
 * @property {string} _changed_file
 * @property {string} _progress
 * @property {string} _notice
 * @property {string} _unreadable
 *
 * @typedef {import("@anywidget/types").AnyModel<Traits>} Model
 * @typedef {{refusal: {error: string, message: string} | null, result: any, files: DataView<ArrayBuffer>[]}} Reply
 *
 * @typedef {object} Kernel
 * @property {<Name extends keyof Traits>(name: Name) => Traits[Name]} get
 * @property {(names: (keyof Traits)[], show: () => void) => void} watch Shows now, and on each change.
 * @property {(action: string, details?: object, complaint?: HTMLElement) => Promise<Reply>} ask
 *   A refusal is written into `complaint`.
 * @property {(tidy: () => void) => void} onClose
 */

export {};
