// Turns drags and arrow keys on a term's points into moves. The server works out the new number.
const STEPS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10 };

// How far from a point's centre a press still takes it, in px.
const REACH = 15;

// The nearest wins, whichever is drawn on top.
function nearestHandle({ target, clientX, clientY }) {
  let found = null, least = REACH;
  for (const handle of target.closest("figure")?.querySelectorAll(".handle") ?? []) {
    const { x, y, width, height } = handle.getBoundingClientRect();
    const distance = Math.hypot(clientX - x - width / 2, clientY - y - height / 2);
    if (distance < least) [found, least] = [handle, distance];
  }
  return found;
}

// `onMove` gets the move, and an object that is the same for all the moves of one gesture.
export function watchHandles(pane, onMove, onPick) {
  const identify = (handle) => ({ ...JSON.parse(handle.dataset.key), step: Number(handle.dataset.step) });
  let keyGesture = {};

  pane.addEventListener("pointerdown", (down) => {
    const handle = nearestHandle(down);
    if (!handle || down.button) return;
    down.preventDefault();
    handle.focus({ preventScroll: true });
    onPick(Number(handle.dataset.line));
    // The picture is replaced as the drag goes on, so all that is needed of it is read now.
    const point = identify(handle), gesture = {}, ended = new AbortController();
    const box = handle.parentElement.getBoundingClientRect();
    const [low, high] = JSON.parse(handle.parentElement.dataset.axis);
    const start = parseFloat(handle.style.left) / 100;
    let dragging = false;
    addEventListener("pointermove", (event) => {
      dragging ||= Math.abs(event.clientX - down.clientX) > 2; // a click must not round the number
      const place = Math.min(0.995, Math.max(0.005, start + (event.clientX - down.clientX) / box.width));
      if (dragging) onMove({ ...point, position: low + place * (high - low) }, gesture);
    }, { signal: ended.signal });
    for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => ended.abort(), { signal: ended.signal });
  });

  pane.addEventListener("keydown", (event) => {
    const handle = event.target.closest(".handle");
    if (!handle || !(event.key in STEPS) || event.altKey || event.metaKey) return;
    event.preventDefault();
    if (!event.repeat) {
      keyGesture = {};
      onPick(Number(handle.dataset.line));
    }
    onMove({ ...identify(handle), steps: STEPS[event.key] * (event.shiftKey ? 10 : 1) }, keyGesture);
  });
}
