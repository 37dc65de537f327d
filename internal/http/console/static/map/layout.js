// Where each node's cell goes. Groups are panels of equal width, in shelves. A spot is a group and an index into its nodes.

export const LABEL = 24;
const GAP = { across: 24, down: 14 };
const PITCH = { least: 7, roomy: 14, most: 36 };
const NARROWEST_PANEL = 150;
// Cells shrink until the map is about this high, but stay large enough for their marks. Room for labels is not
// won by going below the roomy pitch.
const HEIGHT = 400;

const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

export class Layout {
  constructor(groups, width) {
    const nodes = groups.reduce((sum, group) => sum + group.nodes.length, 0);
    this.pitch = clamp(Math.floor(Math.sqrt((width * HEIGHT) / nodes)), PITCH.least, PITCH.most);
    // The size of the group that a node is likely to be in, so that a few stray nodes do not narrow the large panels.
    const usual = groups.reduce((sum, group) => sum + group.nodes.length ** 2, 0) / nodes;
    this.place(groups, usual, width);
    while (this.height > HEIGHT && this.pitch > PITCH.roomy) {
      this.pitch--;
      this.place(groups, usual, width);
    }
  }

  place(groups, usual, width) {
    const abreast = (panel) => Math.max(Math.floor((width + GAP.across) / (panel + GAP.across)), 1);
    // A panel is about three times as wide as high, and narrower if that saves a shelf that would be half empty.
    const shelves = Math.max(Math.floor(groups.length / abreast(this.pitch * Math.sqrt(3 * usual))), 1);
    this.across = Math.min(Math.ceil(groups.length / shelves), abreast(NARROWEST_PANEL));
    const step = (width + GAP.across) / this.across;
    this.columns = Math.max(Math.floor((step - GAP.across) / this.pitch), 1);
    this.height = 0;
    let top = 0;
    this.panels = groups.map((group, g) => {
      if (g > 0 && g % this.across === 0) top = this.height + GAP.down;
      const rows = Math.ceil(group.nodes.length / this.columns);
      const bottom = top + LABEL + rows * this.pitch;
      this.height = Math.max(this.height, bottom);
      return { ...group, rows, left: Math.round((g % this.across) * step), top: top + LABEL, bottom };
    });
  }

  node({ group, index }) {
    return this.panels[group].nodes[index];
  }

  spot(node) {
    const group = this.panels.findIndex(({ nodes }) => nodes.includes(node));
    return group < 0 ? undefined : { group, index: this.panels[group].nodes.indexOf(node) };
  }

  corner({ group, index }) {
    const { left, top } = this.panels[group];
    return { x: left + (index % this.columns) * this.pitch, y: top + Math.floor(index / this.columns) * this.pitch };
  }

  at(x, y) {
    const group = this.panels.findIndex((p) => x >= p.left && x < p.left + this.columns * this.pitch && y >= p.top && y < p.bottom);
    if (group < 0) return undefined;
    const { left, top, nodes } = this.panels[group];
    const index = Math.floor((y - top) / this.pitch) * this.columns + Math.floor((x - left) / this.pitch);
    return index < nodes.length ? { group, index } : undefined;
  }

  // step returns where a key leads from a spot, or undefined for a key that does not move.
  step(from, key) {
    const { group, index } = from;
    const { columns, across, panels } = this;
    const [row, column] = [Math.floor(index / columns), index % columns];
    const to = (g, i) => (panels[g] ? { group: g, index: Math.min(i, panels[g].nodes.length - 1) } : from);
    switch (key) {
      case 'ArrowLeft': return index > 0 ? to(group, index - 1) : to(group - 1, Infinity);
      case 'ArrowRight': return index < panels[group].nodes.length - 1 ? to(group, index + 1) : to(group + 1, 0);
      case 'ArrowUp': return row > 0 ? to(group, index - columns) : to(group - across, (panels[group - across]?.rows - 1) * columns + column);
      case 'ArrowDown': return row < panels[group].rows - 1 ? to(group, index + columns) : to(group + across, column);
      case 'PageUp': return to(group - 1, 0);
      case 'PageDown': return to(group + 1, 0);
      case 'Home': return to(0, 0);
      case 'End': return to(panels.length - 1, Infinity);
      default: return undefined;
    }
  }
}
