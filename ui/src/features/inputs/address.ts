// Finds the host in an address, so that it can be stressed.

/** The text before and after the host of a normalized URL. A user name can imitate the host. */
export function splitAtHost(url: string, host: string): [before: string, after: string] {
  const before = /^[a-z]+:\/\/(?:[^/?#]*@)?/.exec(url)?.[0] ?? "";
  return [before, url.slice(before.length + host.length)];
}
