// Card faces as SVG, 100 by 140. Suits are drawn, not typed, so they look alike on every system.

const SUIT_PATHS = {
  c: "M50 3a22 22 0 0 0-17 36A22 22 0 1 0 46 70c-1 13-5 21-13 28h34c-8-7-12-15-13-28A22 22 0 1 0 67 39 22 22 0 0 0 50 3z",
  d: "M50 1Q67 28 89 50 67 72 50 99 33 72 11 50 33 28 50 1z",
  h: "M50 96C40 76 4 56 4 30 4 2 42-3 50 26 58-3 96 2 96 30 96 56 60 76 50 96z",
  s: "M50 2C38 22 6 38 6 60c0 23 28 28 40 10-1 13-5 21-13 28h34c-8-7-12-15-13-28 12 18 40 13 40-10C94 38 62 22 50 2z",
};

const SIDE_PIPS = [31, 57, 83, 109].flatMap((y) => [[35, y], [65, y]]);
const PIPS = { 9: [...SIDE_PIPS, [50, 70]], T: [...SIDE_PIPS, [50, 44], [50, 96]] };

const FACE = `<ellipse class="skin" cx="50" cy="41" rx="8.5" ry="10.5"/>
  <path class="line" d="M45 39.500h2.500m5 0h2.500M48 46q2 1.3 4 0"/>`;
const ROBE = `<path d="M26 70v-7q2-10 15-12h18q13 2 15 12v7z"/>
  <path class="gold" d="M39 51l11 14 11-14 4 1-12 18h-6L35 52z"/>
  <path class="linen" d="M42 50h16l-8 11z"/>`;
const FIGURES = {
  J: `<path class="hair" d="M40 33q-5 11-2 16h24q3-5-2-16z"/>${ROBE}${FACE}
    <path class="gold" d="M55 29q4-11 15-9-3 9-13 12z"/>
    <path d="M37 34q-2-10 13-10t13 10z"/><path class="gold" d="M38 32h24v3.500H38z"/>`,
  Q: `<path class="hair" d="M41 31q-8 12-6 25h30q2-13-6-25z"/>${ROBE}${FACE}
    <path class="gold" d="M41 34l-3-10 7 4 5-8 5 8 7-4-3 10q-9-3-18 0z"/>
    <circle cx="50" cy="28.5" r="1.7"/>`,
  K: `<path class="beard" d="M40 33q-4 9-2 16h24q2-7-2-16z"/>${ROBE}${FACE}
    <path class="beard" d="M41.5 43q3 3 8.5 .5 5.5 2.5 8.5-.5 0 10-8.5 15-8.5-5-8.5-15z"/>
    <path class="line" d="M48 47.500h4"/>
    <path class="gold" d="M40 35l-3-14 7 6 6-8 6 8 7-6-3 14z"/><path d="M40 31.500h20v2H40z"/>`,
};

const rankText = (rank) => (rank === "T" ? "10" : rank);
const bothWaysUp = (art) => `${art}<g transform="rotate(180 50 70)">${art}</g>`;

function pip(suit, x, y, size, upsideDown = false) {
  const place = `translate(${x} ${y}) scale(${(upsideDown ? -size : size) / 100})`;
  return `<path transform="${place} translate(-50 -50)" d="${SUIT_PATHS[suit]}"/>`;
}

function middle(rank, suit) {
  if (rank === "A") return pip(suit, 50, 70, 48);
  if (rank in PIPS) return PIPS[rank].map(([x, y]) => pip(suit, x, y, 17, y > 70)).join("");
  const frame = `<rect class="frame" x="25.5" y="14" width="49" height="112" rx="3"/>`;
  const medal = `<circle class="linen" cx="50" cy="70" r="9"/>${pip(suit, 50, 70, 11)}`;
  return frame + bothWaysUp(FIGURES[rank]) + medal;
}

const svg = (box, art) => `<svg viewBox="0 0 ${box}" aria-hidden="true">${art}</svg>`;

export function faceArt([rank, suit]) {
  const narrow = rank === "T" ? `textLength="21" lengthAdjust="spacingAndGlyphs"` : "";
  const index = `<text x="13.5" y="24" font-size="22" ${narrow}>${rankText(rank)}</text>`;
  return svg("100 140", middle(rank, suit) + bothWaysUp(index + pip(suit, 13.5, 38, 17)));
}

/** A face that stays readable at thumbnail size. */
export function smallFaceArt([rank, suit]) {
  const index = `<text x="50" y="58" font-size="54">${rankText(rank)}</text>`;
  return svg("100 140", index + pip(suit, 50, 98, 52));
}

export const suitArt = (suit) => svg("100 100", pip(suit, 50, 50, 100));
