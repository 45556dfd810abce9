// A suffix of even length has XOR 0 exactly when it starts after the wolf.
"use strict";

const readline = require("readline");

async function main() {
  const input = readline.createInterface({ input: process.stdin });
  const lines = input[Symbol.asyncIterator]();
  const readNumber = async () => Number((await lines.next()).value);
  const ask = (left, right) => {
    console.log(`0 ${left} ${right}`);
    return readNumber();
  };

  const n = await readNumber();
  // Bounds on the number of pairs after the wolf.
  let low = 0;
  let high = (n - 1) / 2;
  while (low < high) {
    const pairs = Math.ceil((low + high) / 2);
    if ((await ask(n - 2 * pairs + 1, n)) === 0) {
      low = pairs;
    } else {
      high = pairs - 1;
    }
  }
  const position = n - 2 * low;
  console.log(`1 ${await ask(position, position)} ${position}`);
  input.close();
}

main();
