/** The saved PNG in its frame. Pointing and zooming are the frame's own affair, and need no kernel. */
/** @import {PanelView, PlaceView} from "../messages.js" */
/** @import {Camera, Point} from "./camera.js" */
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Button, count } from "../controls.jsx";
import { Opener } from "../header.jsx";
import { useApp } from "../store.js";
import { closestPanel, extentOf, FIT, holds, opening, panned, project, zoomed } from "./camera.js";
import { focusOf, ghostOf, Marks, pathOf } from "./marks.jsx";
import { anchorOf, distance, placesAt, regionsOn } from "./regions.js";

// These are in pixels of the frame: the rows of stamps, how near a sliver counts, and how far is a drag.
const [BAND, SLACK, DRAG] = [22, 4, 4];
const STEP = 1.5;

/**
 * Another program's picture has no panels, so all of it is one, with nothing known on it.
 *
 * @type {(size: Point) => PanelView}
 */
const whole = (size) => ({ title: "", room: [0, 0, ...size], origin: [0, 0], px_per_mm: 1, stamps: [] });

/** @param {{current: HTMLElement | null}} element */
function useSize(element) {
  const [size, setSize] = useState([0, 0]);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) =>
      setSize([contentRect.width, contentRect.height]),
    );
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return size;
}

export function Picture() {
  const { state, dispatch } = useApp();
  const { lens } = state.shown;
  const element = useRef(/** @type {HTMLDivElement | null} */ (null));
  const press = useRef(/** @type {{at: Point, isDrag: boolean} | null} */ (null));
  const [width, height] = useSize(element);
  const [camera, setCamera] = useState(() => opening(lens.panels));
  const [isClose, setClose] = useState(false);
  const [pointed, setPointed] = useState(/** @type {PlaceView | undefined} */ (undefined));
  const [natural, setNatural] = useState(/** @type {Point} */ ([1, 1]));

  const panel = useMemo(
    () => lens.panels[camera.panel] ?? lens.panels[0] ?? whole(natural),
    [lens, camera.panel, natural],
  );
  const [extent, regions] = useMemo(() => [extentOf(panel), regionsOn(lens.places, panel)], [panel]);
  const band = panel.stamps.length ? BAND : 0;
  const view = useMemo(
    () => project(camera, extent, { left: 2, top: band, right: width - 2, bottom: height - band }),
    [camera, extent, width, height],
  );
  const focus = focusOf(state);
  const anchor = anchorOf(panel, focus.surfaces, focus.height);

  // The chosen place is always in view, and the picture moves no more than that takes.
  useLayoutEffect(() => {
    if (!focus.surfaces.length) return setCamera((was) => (isClose || !lens.panels[was.panel] ? FIT : was));
    const closest = closestPanel(lens.panels, [focus.surfaces[0], focus.surfaces[focus.surfaces.length - 1]]);
    if (closest >= 0 && (isClose || !anchor)) {
      const centre = anchorOf(lens.panels[closest], focus.surfaces, focus.height);
      setCamera({ panel: closest, zoom: closest || !isClose ? 1 : 2.5, centre });
    } else if (anchor && state.panel !== "place" && !holds(view.frame, view.toFrame(anchor), 1)) {
      setCamera({ ...camera, centre: anchor });
    }
  }, [String(focus.surfaces), isClose, lens.seq]);

  /** @type {(event: MouseEvent) => Point} */
  function inFrame(event) {
    const box = element.current?.getBoundingClientRect();
    return [event.clientX - (box?.left ?? 0), event.clientY - (box?.top ?? 0)];
  }
  /** @type {(times: number, about?: Point) => void} */
  const zoom = (times, about = anchor ?? view.centre) => setCamera(zoomed(camera, view, times, about));
  /** @param {PlaceView | undefined} place */
  const point = (place) => place && dispatch({ type: "point", place: place.name });
  function fit() {
    setClose(false);
    setCamera(FIT);
  }

  /** @param {MouseEvent} event */
  function placesUnder(event) {
    const stamp = /** @type {SVGElement} */ (event.target).dataset.surface;
    if (stamp)
      return lens.places.filter((place) => place.kind === "surface" && String(place.surfaces) === stamp);
    return holds(view.frame, inFrame(event))
      ? placesAt(regions, view.toSheet(inFrame(event)), SLACK / view.scale)
      : [];
  }

  /** @param {PointerEvent} event */
  function onPointerMove(event) {
    const [at, held] = [inFrame(event), event.buttons === 1 && press.current];
    if (!held || !(held.isDrag || distance(held.at, at) > DRAG)) return setPointed(placesUnder(event)[0]);
    setCamera(panned(camera, view, [at[0] - held.at[0], at[1] - held.at[1]]));
    press.current = { at, isDrag: true };
  }

  /** @param {MouseEvent} event */
  function onClick(event) {
    if (
      press.current?.isDrag ||
      event.detail > 1 ||
      /** @type {Element} */ (event.target).closest(".dvr-pin")
    )
      return;
    const under = placesUnder(event);
    if (under.length) dispatch({ type: "point", place: under[0].name, also: under.map((each) => each.name) });
  }

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    const times = { "+": STEP, "=": STEP, "-": 1 / STEP }[event.key];
    if (event.ctrlKey || event.metaKey || !(way || times || event.key === "0")) return;
    event.preventDefault();
    if (times) return zoom(times);
    if (!way) return fit();
    if (event.shiftKey) return setCamera(panned(camera, view, [-40 * way[0], -40 * way[1]]));
    // Left and right step through the spaces, and up and down through the surfaces.
    const steps = lens.places.filter((place) => (place.kind === "surface") === Boolean(way[1]));
    const at = steps.findIndex((place) => state.panel === "place" && place.name === state.place);
    const next = steps.at(at < 0 ? 0 : (at + way[0] + way[1]) % steps.length);
    const centre = next && anchorOf(panel, next.surfaces, 0.5);
    if (centre && !holds(view.frame, view.toFrame(centre))) setCamera({ ...camera, centre });
    point(next);
  }

  // Only the lens is shown, since the sheet's own lettering is too small to read at this size.
  const [[left, top], [right, bottom]] = [
    view.toFrame([panel.room[0], panel.room[1]]),
    view.toFrame([panel.room[0] + panel.room[2], panel.room[1] + panel.room[3]]),
  ];
  const [x, y, zero] = [Math.max(left, 0), Math.max(top, band), view.toFrame([0, 0])];
  const shade = regions.find((region) => region.place === pointed);
  const ghost = ghostOf(state);
  const facts = pointed?.facts.slice(0, 2).map(({ label, value }) => `${label.toLowerCase()} ${value}`);
  return (
    <div class="dvr-picture">
      <div
        ref={element}
        class={`dvr-frame${pointed ? " dvr-pointing" : ""}`}
        tabIndex={0}
        role="group"
        aria-label="The layout. Arrow keys step through its spaces and surfaces."
        onPointerDown={(event) => (press.current = { at: inFrame(event), isDrag: false })}
        onPointerMove={onPointerMove}
        onPointerLeave={() => setPointed(undefined)}
        onClick={onClick}
        onDblClick={(event) => zoom(2, view.toSheet(inFrame(event)))}
        onKeyDown={onKeyDown}
        onWheel={(event) => {
          if (!(event.ctrlKey || event.metaKey || state.isFull)) return;
          event.preventDefault();
          zoom(
            Math.exp((-Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY), 30)) / 100),
            view.toSheet(inFrame(event)),
          );
        }}
      >
        {state.picture ? (
          <div
            class="dvr-window"
            style={{
              left: `${x}px`,
              top: `${y}px`,
              width: `${Math.min(right, width) - x}px`,
              height: `${Math.min(bottom, height - band) - y}px`,
            }}
          >
            <img
              src={state.picture}
              alt={`The saved layout of ${lens.design}`}
              draggable={false}
              style={{ transform: `translate(${zero[0] - x}px, ${zero[1] - y}px) scale(${view.scale})` }}
              onLoad={({ currentTarget: image }) => setNatural([image.naturalWidth, image.naturalHeight])}
            />
          </div>
        ) : (
          <p class="dvr-unpictured">This candidate was saved with no picture.</p>
        )}
        <svg class="dvr-marks" aria-hidden="true">
          {shade && <path class="dvr-shade" d={pathOf(shade.points, view)} />}
        </svg>
        {useMemo(() => width > 0 && <Marks panel={panel} view={view} />, [panel, view])}
      </div>
      <div class="dvr-tools">
        <span class="dvr-pointed">
          {pointed
            ? `${pointed.name}: ${facts?.join(", ")}`
            : ghost
              ? `Dashed: ${ghost.name}`
              : camera.panel
                ? `${panel.title}; Fit shows all`
                : panel.stamps.length
                  ? "Click glass, air or a number to measure it"
                  : ""}
        </span>
        {lens.cautions.length > 0 && (
          <Opener panel="about" kind="link">
            {count(lens.cautions.length, "note")}
          </Opener>
        )}
        <Button
          kind="link"
          onPress={() => point(lens.places.find((place) => place.name === state.place) ?? lens.places[0])}
        >
          Raise a finding
        </Button>
        {lens.panels.length > 0 && (
          <Button aria-pressed={isClose} onPress={() => (isClose ? fit() : setClose(true))}>
            Close up
          </Button>
        )}
        <button type="button" class="dvr-button" aria-label="Zoom out" onClick={() => zoom(1 / STEP)}>
          −
        </button>
        <button type="button" class="dvr-button" aria-label="Zoom in" onClick={() => zoom(STEP)}>
          +
        </button>
        <Button onPress={fit}>Fit</Button>
      </div>
    </div>
  );
}
