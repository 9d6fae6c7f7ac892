// The squarified treemap of Bruls, Huizing and van Wijk (2000).

/** A rectangle inside `box` for each weight, with an area in proportion and as square as the order allows. */
export function squarify(weights, box) {
  let { x, y, width, height } = box;
  const scale = (width * height) / sum(weights);
  const areas = weights.map((weight) => weight * scale);
  const placed = [];
  while (placed.length < areas.length) {
    const upright = width >= height; // a strip runs along the shorter side
    const side = upright ? height : width;
    const strip = nextStrip(areas.slice(placed.length), side);
    const thickness = sum(strip) / side;
    let along = 0;
    for (const area of strip) {
      const length = area / thickness;
      placed.push(
        upright
          ? { x, y: y + along, width: thickness, height: length }
          : { x: x + along, y, width: length, height: thickness },
      );
      along += length;
    }
    if (upright) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return placed;
}

export const sum = (values) => values.reduce((total, value) => total + value, 0);

function nextStrip(areas, side) {
  const worstAspect = (count) => {
    const strip = areas.slice(0, count);
    const square = (sum(strip) / side) ** 2;
    return Math.max(square / Math.min(...strip), Math.max(...strip) / square);
  };
  let count = 1;
  while (count < areas.length && worstAspect(count + 1) <= worstAspect(count)) count++;
  return areas.slice(0, count);
}
