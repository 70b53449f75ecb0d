// The canvas: drawing the dots and their names, moving about, and finding the dot under the pointer.

import { css } from "./colours.js";
import { voices } from "./voices.js";

const ROUND_DOTS = 6000; // More than this in view are drawn as pixels, which is far quicker.
const MARGIN = 56;
const REACH = 14;
const TAP = 6; // Pixels that a press may move and still choose a dot.
const LABEL_AREA = 16_000; // Square pixels of canvas for each name.
const LABELS_TRIED = 1500;

export class Plot {
  scene = { shown: [], found: [], chosen: null, near: [], pointed: null, colouring: null };
  #xs = Float32Array.from(voices.x);
  #ys = Float32Array.from(voices.y);
  #view = { x: 0, y: 0, zoom: 1 };
  #whole = { x: 0, y: 0, width: 1, height: 1 };
  #isDue = false;

  constructor(canvas, { onPoint, onChoose }) {
    this.canvas = canvas;
    this.context = canvas.getContext("2d");
    new ResizeObserver(() => this.update()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.update());
    this.#listen(onPoint, onChoose);
  }

  update(changes = {}) {
    Object.assign(this.scene, changes);
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      this.#draw();
    });
  }

  /** Show the whole of what may be shown. */
  fit() {
    const [[left, right], [low, high]] = [this.#xs, this.#ys].map((values) =>
      this.scene.shown.reduce(
        (range, voice) => {
          range[0] = Math.min(range[0], values[voice]);
          range[1] = Math.max(range[1], values[voice]);
          return range;
        },
        this.scene.shown.length ? [Infinity, -Infinity] : [0, 0],
      ));
    const [x, y] = [(left + right) / 2, (low + high) / 2];
    this.#whole = { width: Math.max(right - left, 1), height: Math.max(high - low, 1) };
    this.#view = { x, y, zoom: 1 };
    this.update();
  }

  zoom(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const before = this.#frame();
    this.#view.zoom = Math.min(Math.max(this.#view.zoom * factor, 0.5), 500);
    const after = this.#frame();
    this.#view.x += (x - before.left) / before.scaleX - (x - after.left) / after.scaleX;
    this.#view.y += (y - before.top) / before.scaleY - (y - after.top) / after.scaleY;
    this.update();
  }

  /** Bring a voice into view, if it is not. */
  reveal(voice) {
    const { left, top, scaleX, scaleY, width, height } = this.#frame();
    const [x, y] = [left + scaleX * this.#xs[voice], top + scaleY * this.#ys[voice]];
    if (x > 0 && x < width && y > 0 && y < height) return;
    Object.assign(this.#view, { x: this.#xs[voice], y: this.#ys[voice] });
    this.update();
  }

  /** A voice is drawn at left + scaleX * x, top + scaleY * y. */
  #frame() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const { x, y, zoom } = this.#view;
    const scaleX = (zoom * Math.max(width - 2 * MARGIN, 1)) / this.#whole.width;
    const scaleY = (-zoom * Math.max(height - 2 * MARGIN, 1)) / this.#whole.height;
    return { width, height, scaleX, scaleY, left: width / 2 - scaleX * x, top: height / 2 - scaleY * y };
  }

  /** Return those of some voices that are in view, and where. */
  #place(among) {
    const { left, top, scaleX, scaleY, width, height } = this.#frame();
    const [xs, ys] = [this.#xs, this.#ys];
    const placed = { size: 0, voice: new Uint32Array(among.length) };
    [placed.x, placed.y] = [new Float32Array(among.length), new Float32Array(among.length)];
    for (let n = 0; n < among.length; n++) {
      const voice = among[n];
      const x = left + scaleX * xs[voice];
      const y = top + scaleY * ys[voice];
      if (x < 0 || x >= width || y < 0 || y >= height) continue;
      placed.voice[placed.size] = voice;
      placed.x[placed.size] = x;
      placed.y[placed.size++] = y;
    }
    return placed;
  }

  #draw() {
    const { canvas, context, scene } = this;
    const ratio = devicePixelRatio;
    [canvas.width, canvas.height] = [canvas.clientWidth * ratio, canvas.clientHeight * ratio];
    if (!canvas.width || !canvas.height) return;
    context.scale(ratio, ratio);
    const { color: ink, backgroundColor: paper, fontFamily } = getComputedStyle(canvas.parentElement);
    const { colours, group } = scene.colouring;
    const colourOf = (voice) => colours[group[voice]];
    const [found, near] = [this.#place(scene.found), this.#place(scene.near)];
    // Those whom a search leaves out are faint, but can still be pointed at.
    const others = this.#place(scene.found.length === scene.shown.length ? [] : scene.shown);
    this.placed = [near, found, others];
    for (const [placed, strength] of [[others, 0.2], [found, 0.8]]) {
      if (placed.size > ROUND_DOTS) this.#pixels(placed, colourOf, strength);
      else this.#dots(placed, colourOf, null, strength);
    }
    this.#links(ink);
    const marked = this.#place([scene.chosen, scene.pointed].filter((voice) => voice !== null));
    context.font = `12px ${fontFamily}`;
    const labels = this.#labels([marked, near, found]);
    this.#dots(this.#place([...labels.keys(), ...scene.near]), colourOf, paper);
    this.#dots(marked, colourOf, ink);
    Object.assign(context, { fillStyle: ink, strokeStyle: paper, lineWidth: 3, lineJoin: "round" });
    for (const { name, left, y } of labels.values()) {
      context.strokeText(name, left, y + 4);
      context.fillText(name, left, y + 4);
    }
  }

  /** Join the chosen voice to its true neighbours, wherever the map has put them. */
  #links(ink) {
    const { context, scene } = this;
    const { left, top, scaleX, scaleY } = this.#frame();
    const at = (voice) => [left + scaleX * this.#xs[voice], top + scaleY * this.#ys[voice]];
    Object.assign(context, { globalAlpha: 0.4, strokeStyle: ink, lineWidth: 1 });
    context.beginPath();
    for (const voice of scene.near) {
      context.moveTo(...at(scene.chosen));
      context.lineTo(...at(voice));
    }
    context.stroke();
  }

  #dots({ size, voice, x, y }, colourOf, ring, strength = 1) {
    const { context } = this;
    const least = size > 1500 ? 1.6 : size > 200 ? 2.4 : 3.6;
    Object.assign(context, { globalAlpha: strength, strokeStyle: ring, lineWidth: 1.5 });
    for (let n = 0; n < size; n++) {
      const radius = least + Math.min(Math.sqrt(voices.lines[voice[n]]) / 8, 4);
      context.beginPath();
      context.arc(x[n], y[n], radius, 0, 2 * Math.PI);
      context.fillStyle = css(colourOf(voice[n]));
      context.fill();
      if (ring) context.stroke();
    }
    context.globalAlpha = 1;
  }

  /** Draw a crowd: each cell has the colour of its leading voice, the deeper the more it holds. */
  #pixels({ size, voice, x, y }, colourOf, strength) {
    const cell = size > 150_000 ? 2 : 3;
    const width = Math.ceil(this.canvas.clientWidth / cell);
    const height = Math.ceil(this.canvas.clientHeight / cell);
    const image = new ImageData(width, height);
    const { data } = image;
    const step = size > 150_000 ? 0.25 : 0.6;
    for (let n = 0; n < size; n++) {
      const at = 4 * (((y[n] / cell) | 0) * width + ((x[n] / cell) | 0));
      if (!data[at + 3]) data.set(colourOf(voice[n]), at);
      data[at + 3] += step * (255 * strength - data[at + 3]);
    }
    const layer = new OffscreenCanvas(width, height);
    layer.getContext("2d").putImageData(image, 0, 0);
    this.context.imageSmoothingEnabled = false;
    this.context.drawImage(layer, 0, 0, width * cell, height * cell);
  }

  /** Return a label for each of the leading voices, as many as do not run into each other. */
  #labels(lists) {
    const { width, height } = this.#frame();
    const labels = new Map();
    for (const { size, voice, x, y } of lists) {
      for (let n = 0; n < Math.min(size, LABELS_TRIED); n++) {
        if (labels.size > Math.max((width * height) / LABEL_AREA, 6)) return labels;
        const name = voices.name[voice[n]].slice(0, 40);
        const length = this.context.measureText(name).width;
        const left = x[n] + 11 + length < width ? x[n] + 11 : x[n] - 11 - length;
        const meets = (other) =>
          Math.abs(other.y - y[n]) < 20 && left < other.right + 24 && left + length > other.left - 24;
        if ([...labels.values()].some(meets)) continue;
        labels.set(voice[n], { name, left, right: left + length, y: y[n] });
      }
    }
    return labels;
  }

  #nearest(atX, atY) {
    let [best, least] = [null, REACH ** 2];
    for (const { size, voice, x, y } of this.placed ?? []) {
      for (let n = 0; n < size; n++) {
        const distance = (x[n] - atX) ** 2 + (y[n] - atY) ** 2;
        if (distance < least) [best, least] = [voice[n], distance];
      }
    }
    return best;
  }

  #listen(onPoint, onChoose) {
    const { canvas } = this;
    const pressed = new Map(); // Where each finger, or the mouse, last was.
    let moved = 0;
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      onPoint(null);
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      this.zoom(Math.exp(-pixels / 400), event.offsetX, event.offsetY);
    }, { passive: false });
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      moved = pressed.size ? Infinity : 0;
      pressed.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
    });
    canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
      const last = pressed.get(pointerId);
      onPoint(last ? null : this.#nearest(x, y), x, y);
      if (!last) return;
      const { scaleX, scaleY } = this.#frame();
      this.#view.x -= (x - last.x) / scaleX / pressed.size;
      this.#view.y -= (y - last.y) / scaleY / pressed.size;
      moved += Math.hypot(x - last.x, y - last.y);
      const other = [...pressed.values()].find((finger) => finger !== last);
      if (other) {
        const spread = (finger) => Math.max(Math.hypot(finger.x - other.x, finger.y - other.y), 1);
        this.zoom(spread({ x, y }) / spread(last), (x + other.x) / 2, (y + other.y) / 2);
      }
      pressed.set(pointerId, { x, y });
      this.update();
    });
    canvas.addEventListener("pointerup", ({ pointerId, offsetX, offsetY }) => {
      if (pressed.delete(pointerId) && moved < TAP) onChoose(this.#nearest(offsetX, offsetY));
    });
    canvas.addEventListener("pointercancel", ({ pointerId }) => pressed.delete(pointerId));
    canvas.addEventListener("pointerleave", () => onPoint(null));
  }
}
