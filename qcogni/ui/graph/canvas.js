// The graph editor. drawing.py says what to draw and which edits each menu offers.
// The network outlives reruns, so an edit updates it in place.

const ACCENT = "#D55E00";
const TOP = 62; // from the canvas's top to the first row, in the drawing's units
const CHIP = { width: 124, height: 44 }; // the room for a variable with no edges
const DRAG_FROM_PX = 6;

const library = new Promise((resolve) =>
  globalThis.vis ? resolve() : addEventListener("vis-network", resolve, { once: true }),
);

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

class Editor {
  constructor(parent, options) {
    this.root = parent.appendChild(element("div", "editor"));
    this.area = this.root.appendChild(element("div", "area"));
    this.legend = this.root.appendChild(element("div", "legend"));
    this.menu = this.root.appendChild(element("div", "menu"));
    this.tip = this.root.appendChild(element("div", "tip"));
    this.menu.hidden = this.tip.hidden = true;
    this.menu.role = "menu";
    this.area.role = "img";
    this.nodes = new vis.DataSet();
    this.edges = new vis.DataSet();
    this.network = new vis.Network(this.area, { nodes: this.nodes, edges: this.edges }, { ...options, autoResize: false });
    this.network.on("afterDrawing", (context) => this.annotate(context));
    this.root.editor = this;

    this.listening = new AbortController();
    const on = (target, type, handler) => target.addEventListener(type, handler, { signal: this.listening.signal });
    on(this.area, "pointerdown", (event) => this.press(event));
    on(window, "pointermove", (event) => this.move(event));
    on(window, "pointerup", (event) => this.release(event));
    on(window, "pointerdown", (event) => event.composedPath().includes(this.menu) || this.close());
    on(window, "keydown", (event) => event.key === "Escape" && this.close());
    this.resizing = new ResizeObserver(() => this.area.clientWidth !== this.width && this.draw());
    this.resizing.observe(this.area);
  }

  destroy() {
    if (this.listening.signal.aborted) return;
    this.listening.abort();
    this.resizing.disconnect();
    this.network.destroy();
    this.root.remove();
  }

  draw() {
    const { nodes, edges, width, box } = this.data;
    this.width = this.area.clientWidth;
    if (!this.width) return;
    const style = getComputedStyle(this.root);
    const [text, paper, fill, face] = ["text-color", "background-color", "secondary-background-color", "font"].map(
      (name) => style.getPropertyValue(`--st-${name}`),
    );
    this.theme = { text, paper, face };

    // The scale follows from the width alone, and the top is fixed, so nothing moves when rows are added.
    const scale = Math.min(this.width / width, 1.2);
    this.span = this.width / scale;
    this.stretch = this.span / width;
    const aside = nodes.filter((node) => node.role === "aside");
    const perRow = Math.max(1, Math.floor((this.span - 20) / CHIP.width));
    const lowest = Math.max(2 * box[1], ...nodes.map((node) => node.y ?? 0)) + box[1];
    this.tray = aside.length ? lowest : null;
    const bottom = lowest + (aside.length ? 32 + Math.ceil(aside.length / perRow) * CHIP.height : 0);

    this.nodes.update(
      nodes.map((node) => {
        const slot = aside.indexOf(node);
        const outcome = node.role === "outcome";
        const background = outcome ? ACCENT : node.idle ? paper : fill;
        const border = outcome ? ACCENT : "#8A93A3";
        return {
          ...node,
          x: slot < 0 ? node.x * this.stretch : 10 + ((slot % perRow) + 0.5) * CHIP.width,
          y: slot < 0 ? node.y : lowest + 26 + (Math.floor(slot / perRow) + 0.5) * CHIP.height,
          widthConstraint: slot < 0 ? box[0] - 12 : CHIP.width - 22,
          heightConstraint: slot < 0 ? box[1] - 12 : 12,
          color: { background, border, hover: { background, border: text } },
          font: { face, size: slot < 0 ? 15 : 13, color: outcome ? "#FFFFFF" : text },
        };
      }),
    );
    const ids = new Set(edges.map((edge) => edge.id));
    this.edges.remove(this.edges.getIds().filter((id) => !ids.has(id)));
    const font = { face, size: 13, color: text, strokeColor: paper, strokeWidth: 5 };
    this.edges.update(edges.map((edge) => ({ ...edge, font })));
    this.nodes.remove(this.nodes.getIds().filter((id) => !nodes.some((node) => node.id === id)));
    // vis-network leaves a dynamic curve's control point to physics, which is off. So it is ours to place.
    for (const { id, via } of edges) {
      Object.assign(this.network.body.edges[id].edgeType.via, { x: via[0] * this.stretch, y: via[1] });
    }

    const height = Math.round((TOP + bottom) * scale);
    this.area.style.height = `${height}px`;
    this.network.setSize(`${this.width}px`, `${height}px`);
    this.network.moveTo({ scale, position: { x: this.span / 2, y: height / scale / 2 - TOP } });
    this.network.redraw();
    this.describe();
    this.tip.hidden = true;
  }

  describe() {
    const { edges, legend, outcome } = this.data;
    const said = edges.map((edge) => `${edge.menu.title} (${edge.kind})`);
    this.area.ariaLabel = `The causal graph. ${said.join("; ") || "It has no edges"}.`;
    const entry = (text, look) => {
      const item = element("span", "", text);
      item.prepend(element("i", look.head ?? ""));
      item.style.setProperty("--colour", look.colour);
      item.firstChild.style.borderTop = `${look.width}px ${look.dashes ? "dashed" : "solid"} ${look.colour}`;
      return item;
    };
    this.legend.replaceChildren(
      entry(outcome, { colour: ACCENT, width: 12 }),
      ...legend.map((look) => entry(look.legend, look)),
      ...(edges.some((edge) => edge.label.includes("%")) ? [element("span", "", "% bootstrap confidence")] : []),
    );
  }

  // The tiers' headings, the marks on variables, the tray's caption, and the line that is being dragged.
  annotate(context) {
    if (!this.theme) return;
    const { text, paper, face } = this.theme;
    context.save();
    context.textBaseline = "middle";
    context.textAlign = "center";
    context.font = `600 11px ${face}`;
    for (const { mark, x, y } of this.nodes.get({ filter: (node) => node.mark && node.role !== "aside" })) {
      const width = context.measureText(mark).width + 10;
      const top = y - this.data.box[1] / 2 - 11;
      context.fillStyle = text;
      context.beginPath();
      context.roundRect(x - width / 2, top, width, 14, 7);
      context.fill();
      context.fillStyle = paper;
      context.fillText(mark, x, top + 7.5);
    }
    context.font = `13px ${face}`;
    context.fillStyle = context.strokeStyle = text;
    context.globalAlpha = 0.65;
    for (const [x, heading] of this.data.headings) context.fillText(heading, x * this.stretch, 16 - TOP);
    if (this.tray !== null) {
      context.textAlign = "left";
      context.fillText("No edges", 15, this.tray + 15);
      context.globalAlpha = 0.15;
      context.fillRect(0, this.tray, this.span, 1);
    }
    if (this.pressed?.to) {
      const from = this.network.getPosition(this.pressed.node);
      const to = this.network.DOMtoCanvas(this.pressed.to);
      Object.assign(context, { globalAlpha: 1, strokeStyle: ACCENT, lineWidth: 2.5 });
      context.setLineDash([6, 5]);
      context.beginPath();
      context.moveTo(from.x, from.y);
      context.lineTo(to.x, to.y);
      context.stroke();
    }
    context.restore();
  }

  pointer(event) {
    const { left, top } = this.area.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  press(event) {
    const at = this.pointer(event);
    if (event.button === 0) this.pressed = { at, node: this.network.getNodeAt(at) };
  }

  move(event) {
    const [pressed, at] = [this.pressed, this.pointer(event)];
    const inside = event.composedPath().includes(this.area);
    const node = inside && this.network.getNodeAt(at);
    const edge = inside && !node && this.network.getEdgeAt(at);
    this.area.style.cursor = node || edge ? "pointer" : "";
    this.tip.hidden = !edge || Boolean(pressed) || !this.menu.hidden;
    if (!this.tip.hidden) this.show(this.tip, this.edges.get(edge).menu, at);
    if (pressed?.node && (pressed.to || Math.hypot(at.x - pressed.at.x, at.y - pressed.at.y) > DRAG_FROM_PX)) {
      pressed.to = at;
      this.network.redraw();
    }
  }

  release(event) {
    const pressed = this.pressed;
    if (!pressed) return;
    this.pressed = null;
    this.network.redraw();
    const at = this.pointer(event);
    const node = this.network.getNodeAt(at);
    if (pressed.node && node === pressed.node) {
      this.open(this.nodes.get(node).menu, at);
      this.send("node", node);
    } else if (pressed.node && node) {
      const names = [pressed.node, node];
      const title = names.map((name) => `“${this.nodes.get(name).label}”`).join(" → ");
      const fresh = { title, names, about: "The graph does not have this edge.", items: this.data.dragged };
      this.open(this.edges.get(names.join(" → "))?.menu ?? fresh, at);
    } else if (!pressed.node) {
      const edge = this.network.getEdgeAt(pressed.at);
      if (edge) this.open(this.edges.get(edge).menu, at);
    }
  }

  open({ title, about, names, items, tiers, tier }, at) {
    const item = (text, edit) => {
      const button = element("button", "", text);
      button.role = "menuitem";
      button.onclick = () => {
        this.close();
        this.send("edit", { names, ...edit });
      };
      return button;
    };
    const buttons = items.map(([action, text]) => item(text, { action }));
    if (tiers) {
      const row = element("div", "tiers", "Time tier");
      buttons.push(row);
      for (let index = 0; index < tiers; index++) {
        const button = row.appendChild(item(index + 1, { action: "tier", tier: index }));
        button.ariaLabel = `Tier ${index + 1}`;
        button.disabled = index === tier;
      }
    }
    this.show(this.menu, { title, about }, at, buttons);
    buttons[0].focus({ preventScroll: true });
  }

  show(box, { title, about }, at, rest = []) {
    box.replaceChildren(element("b", "", title), element("p", "", about), ...rest);
    box.hidden = false;
    box.style.left = `${Math.max(0, Math.min(at.x + 12, this.width - box.offsetWidth))}px`;
    box.style.top = `${Math.max(0, Math.min(at.y + 12, this.root.offsetHeight - box.offsetHeight))}px`;
  }

  close() {
    this.menu.hidden = this.tip.hidden = true;
  }
}

export default async function ({ parentElement, data, setTriggerValue }) {
  await library;
  const editor = parentElement.querySelector(".editor")?.editor ?? new Editor(parentElement, data.options);
  Object.assign(editor, { data, send: setTriggerValue });
  editor.draw();
  // Streamlit also calls this when newer data overtakes a run. The editor is then still in use.
  return () => setTimeout(() => editor.root.isConnected || editor.destroy());
}
