/** Zoom and pan: one transform on the stage that holds the picture and its overlay. */

const MOST_ZOOM = 16;
const DRAG_PX = 4;

/**
 * @param {HTMLElement} frame
 * @param {HTMLElement} stage
 */
export function viewport(frame, stage) {
  let [width, height, frameWidth, frameHeight] = [1, 1, 1, 1];
  // The point of the stage that lies in the middle of the frame.
  let [x, y, zoom] = [0, 0, 1];
  const scale = () => zoom * Math.min(frameWidth / width, frameHeight / height);

  function place() {
    /** @type {(at: number, size: number, seen: number) => number} */
    const within = (at, size, seen) =>
      seen >= size ? size / 2 : Math.min(Math.max(at, seen / 2), size - seen / 2);
    x = within(x, width, frameWidth / scale());
    y = within(y, height, frameHeight / scale());
    const [left, top] = [frameWidth / 2 - x * scale(), frameHeight / 2 - y * scale()];
    stage.style.transform = `translate(${left}px, ${top}px) scale(${scale()})`;
    if (frame.classList.contains("dvr-zoomed") !== zoom > 1) frame.classList.toggle("dvr-zoomed");
  }

  /** Zoom about a point that is `right` and `down` of the frame's middle, in screen pixels. */
  function zoomBy(factor = 1, right = 0, down = 0) {
    const before = scale();
    zoom = Math.min(Math.max(zoom * factor, 1), MOST_ZOOM);
    x += right / before - right / scale();
    y += down / before - down / scale();
    place();
  }

  function panBy(right = 0, down = 0) {
    x += right / scale();
    y += down / scale();
    place();
  }

  /**
   * @param {MouseEvent} event
   * @param {number} factor
   */
  function zoomAt({ clientX, clientY }, factor) {
    const { left, top } = frame.getBoundingClientRect();
    zoomBy(factor, clientX - left - frameWidth / 2, clientY - top - frameHeight / 2);
  }

  frame.addEventListener(
    "wheel",
    (event) => {
      // A plain wheel must go on scrolling the notebook. A pinch arrives with Ctrl.
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      zoomAt(event, Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 150));
    },
    { passive: false },
  );
  frame.addEventListener("dblclick", (event) => zoomAt(event, 2));

  /** @type {PointerEvent | null} */
  let last = null;
  frame.addEventListener("pointerdown", (event) => (last = event));
  frame.addEventListener("pointermove", (event) => {
    if (!last || event.buttons !== 1 || zoom === 1) return;
    const [right, down] = [last.clientX - event.clientX, last.clientY - event.clientY];
    if (!frame.hasPointerCapture(event.pointerId) && Math.hypot(right, down) < DRAG_PX) return;
    // Once captured, the click that ends a drag goes to the frame and chooses nothing.
    frame.setPointerCapture(event.pointerId);
    last = event;
    panBy(right, down);
  });

  const observer = new ResizeObserver(([{ contentRect }]) => {
    [frameWidth, frameHeight] = [contentRect.width || 1, contentRect.height || 1];
    place();
  });
  observer.observe(frame);

  return {
    zoomBy,
    panBy,
    /** Show the whole of a stage of this size. */
    fit(newWidth = width, newHeight = height) {
      [width, height, zoom] = [newWidth, newHeight, 1];
      Object.assign(stage.style, { width: `${width}px`, height: `${height}px` });
      place();
    },
    /** @param {import("./types.js").Point} point Brought to the middle, if the picture is zoomed. */
    centreOn(point) {
      [x, y] = point;
      place();
    },
    close: () => observer.disconnect(),
  };
}
