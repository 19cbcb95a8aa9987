// Taking several samples, and summing them up.

export async function repeat<T>(times: number, take: () => Promise<T>): Promise<T[]> {
  const samples: T[] = [];
  while (samples.length < times) samples.push(await take());
  return samples;
}

/** In milliseconds. */
export async function timed(work: () => Promise<unknown>): Promise<number> {
  const since = performance.now();
  await work();
  return performance.now() - since;
}

/** The least of the samples that this share of them does not exceed. */
export function percentile(share: number, samples: number[]): number {
  const sample = samples.toSorted((a, b) => a - b)[Math.ceil(share * samples.length) - 1];
  if (sample === undefined) throw new Error("There are no samples.");
  return sample;
}

export function median(samples: number[]): number {
  return percentile(0.5, samples);
}
