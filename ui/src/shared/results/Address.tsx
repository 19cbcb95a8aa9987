// An address that a server named. One on the web opens in the system's browser, on a click.

import { openLink } from "../../backend";
import { notifyFailure } from "../../state/notices";
import { clip } from "../text/text";

const LONGEST = 300;

export function Address({ address }: { address: string }) {
  const url = webAddress(address);
  if (!url) return <bdi>{clip(address, LONGEST)}</bdi>;
  const open = () => openLink(url).catch(notifyFailure);
  // This is no anchor, since a browser may look up an anchor's host as the pointer passes over it.
  return (
    <button type="button" className="link web-address" onClick={open}>
      {clip(url, LONGEST)}
    </button>
  );
}

/** Normalized, so that a look-alike host shows as punycode. A login could pose as the host. */
function webAddress(address: string): string | undefined {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) return undefined;
  const url = new URL(address);
  return url.username || url.password ? undefined : url.href;
}
