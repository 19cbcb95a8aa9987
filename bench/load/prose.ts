// Seeded text with the shape of real text: a few words are everywhere, and most are rare.

const FREQUENT = `the of to and in for is on with from at by not was error file build test user
  request table query deploy release branch commit server config failed passed update order index
  service report version cache token schema record account payment invoice backup cluster region
  package warning timeout migration customer database pipeline artifact coverage licence dashboard`
  .trim()
  .split(/\s+/);
const SYLLABLES =
  `al an ar ba ble ca ci com con da de di en er es ex fi for ga ic im in ing la le li
  lo ma ment mi mo na ne ni o or pa per po pre pro ra re ri ro sa se si sta ta te ter ti tion to tra
  tu un va ver`.split(/\s+/);
const VOCABULARY = 30_000;

export function prose(seed: number, words: number): string {
  const random = generator(seed);
  const next = () =>
    random() < 0.05
      ? Math.floor(random() * 2 ** 28).toString(random() < 0.5 ? 10 : 16)
      : word(Math.floor(VOCABULARY ** random()) - 1);
  return Array.from({ length: words }, next).join(" ");
}

/** Ranks drawn as above follow Zipf's law. */
function word(rank: number): string {
  const random = generator(rank);
  const syllable = () => SYLLABLES[Math.floor(random() * SYLLABLES.length)];
  return FREQUENT[rank] ?? Array.from({ length: 2 + (rank % 3) }, syllable).join("");
}

/** A counter, scrambled. */
function generator(seed: number): () => number {
  let counter = Math.imul(seed, 0x2c1b3c6d);
  return () => {
    counter = (counter + 0x9e3779b9) | 0;
    const mixed = Math.imul(counter ^ (counter >>> 16), 0x45d9f3b);
    const again = Math.imul(mixed ^ (mixed >>> 16), 0x45d9f3b);
    return ((again ^ (again >>> 16)) >>> 0) / 2 ** 32;
  };
}
