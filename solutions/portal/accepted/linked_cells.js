// Each cell is an object that refers to its four neighbours.
"use strict";

const tokens = require("fs").readFileSync(0, "latin1").split(/\s+/);
let tokensRead = 0;
const readNumber = () => Number(tokens[tokensRead++]);
const makeCell = (value) => ({ value, portals: [null, null, null, null] });

const output = [];
let here = makeCell(0);
for (let remaining = readNumber(); remaining > 0; remaining--) {
  const type = readNumber();
  if (type === 1) {
    const direction = readNumber();
    const created = makeCell(readNumber());
    if (here.portals[direction] === null) {
      here.portals[direction] = created;
      created.portals[(direction + 2) % 4] = here;
    } else {
      output.push("Invalid\n");
    }
  } else if (type === 2) {
    const next = here.portals[readNumber()];
    if (next === null) {
      output.push("Invalid\n");
    } else {
      here = next;
    }
  } else if (type === 3) {
    here.value = readNumber();
  } else {
    output.push(`${here.value}\n`);
  }
}
process.stdout.write(output.join(""));
