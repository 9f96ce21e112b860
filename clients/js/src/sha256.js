/** SHA-256 and its HMAC. Browsers withhold `crypto.subtle` from pages served over plain HTTP. */

/** @type {number[]} */
const PRIMES = [];
for (let n = 2; PRIMES.length < 64; n++) if (PRIMES.every((prime) => n % prime)) PRIMES.push(n);

const fraction = (/** @type {number} */ root) => ((root % 1) * 2 ** 32) | 0;
const START = PRIMES.slice(0, 8).map((prime) => fraction(Math.sqrt(prime)));
const ROUNDS = PRIMES.map((prime) => fraction(Math.cbrt(prime)));
const BLOCK = 64;

/** @param {number} word @param {number} bits */
const turn = (word, bits) => (word >>> bits) | (word << (32 - bits));

/** @param {Uint8Array} message */
export function sha256(message) {
  const padded = new Uint8Array(Math.ceil((message.length + 9) / BLOCK) * BLOCK);
  const input = new DataView(padded.buffer);
  padded.set(message);
  padded[message.length] = 0x80;
  input.setBigUint64(padded.length - 8, BigInt(message.length * 8));

  const hash = new DataView(new ArrayBuffer(32));
  for (const [place, word] of START.entries()) hash.setInt32(place * 4, word);
  for (let offset = 0; offset < padded.length; offset += BLOCK) compress(hash, input, offset);
  return new Uint8Array(hash.buffer);
}

/** @param {DataView} hash @param {DataView} input @param {number} offset */
function compress(hash, input, offset) {
  const schedule = new Int32Array(64);
  const word = (/** @type {number} */ round) => schedule[round] ?? 0;
  const state = START.map((_, place) => hash.getInt32(place * 4));
  let [a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0, h = 0] = state;
  for (const [round, constant] of ROUNDS.entries()) {
    if (round < 16) {
      schedule[round] = input.getInt32(offset + round * 4);
    } else {
      const [x, y] = [word(round - 15), word(round - 2)];
      const mixed =
        (turn(x, 7) ^ turn(x, 18) ^ (x >>> 3)) + (turn(y, 17) ^ turn(y, 19) ^ (y >>> 10));
      schedule[round] = word(round - 16) + word(round - 7) + mixed;
    }
    const choice = (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) + ((e & f) ^ (~e & g));
    const majority = (turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    const sum = h + choice + constant + word(round);
    [a, b, c, d, e, f, g, h] = [(sum + majority) | 0, a, b, c, (d + sum) | 0, e, f, g];
  }
  for (const [place, value] of [a, b, c, d, e, f, g, h].entries()) {
    hash.setInt32(place * 4, hash.getInt32(place * 4) + value);
  }
}

/** @param {Uint8Array} key @param {Uint8Array} message */
export function hmac(key, message) {
  const block = new Uint8Array(BLOCK);
  block.set(key.length > BLOCK ? sha256(key) : key);
  const inner = sha256(Uint8Array.of(...block.map((byte) => byte ^ 0x36), ...message));
  return sha256(Uint8Array.of(...block.map((byte) => byte ^ 0x5c), ...inner));
}
