// The buttons that turn the pages of a list, once above it and once below.

class Pager {
  /** `turn(step)` draws the page that is so many further on. */
  constructor(turn) {
    this.turn = turn;
    this.above = this.makeBar("pager above", { "aria-live": "polite" });
    this.below = this.makeBar("pager");
  }

  makeBar(classes, placeAttributes) {
    return el("div", { class: classes }, this.makeButton("Previous", -1), el("span", placeAttributes), this.makeButton("Next", 1));
  }

  /** The reader goes on at the top of the new page, on the same button: Enter turns again, and Tab leads to the rows. */
  makeButton(label, step) {
    const click = ({ currentTarget }) => {
      if (currentTarget.ariaDisabled === "true") return;
      this.turn(step);
      const button = step > 0 ? this.above.lastChild : this.above.firstChild;
      button.focus({ preventScroll: true });
      button.scrollIntoView({ block: "nearest" });
    };
    return el("button", { click }, label);
  }

  show(page, pages) {
    for (const bar of [this.above, this.below]) {
      const [previous, place, next] = bar.children;
      previous.ariaDisabled = page === 1;
      place.textContent = `${number(page)} of ${number(pages)}`;
      next.ariaDisabled = page >= pages;
      bar.hidden = pages < 2;
    }
  }
}
