// An image, a sound or another file that came within a result.

import { Play } from "lucide-react";
import { useEffect, useState } from "react";
import { Callout } from "../components/Callout";
import { type DataBlock, decodeBase64 } from "./blocks";
import { save } from "./save";

export function Picture({ block }: { block: DataBlock }) {
  const [failed, setFailed] = useState(false);
  if (failed) return <Unusable block={block}>This image cannot be shown here.</Unusable>;
  return (
    <img
      src={`data:${block.source.mime};base64,${block.data}`}
      alt="Returned by the server"
      onError={() => setFailed(true)}
    />
  );
}

/** The player is made on a click, since merely asking about sound starts the system's decoders. */
export function Sound({ block }: { block: DataBlock }) {
  const [url, setUrl] = useState<string>();
  const [failed, setFailed] = useState(false);
  useEffect(() => (url ? () => URL.revokeObjectURL(url) : undefined), [url]);

  function play() {
    const type = block.source.mime ?? "";
    // WebKitGTK's page dies if it plays without GStreamer's "good" plugins, which also bring WAV.
    const probe = new Audio();
    if (!probe.canPlayType("audio/wav") || !probe.canPlayType(type)) return setFailed(true);
    try {
      setUrl(URL.createObjectURL(new Blob([decodeBase64(block.data)], { type })));
    } catch {
      setFailed(true);
    }
  }

  if (failed) {
    return (
      <Unusable block={block}>
        This sound cannot be played here. It is damaged, or the system lacks a decoder or an output.
      </Unusable>
    );
  }
  if (!url) {
    return (
      <button type="button" className="row" onClick={play}>
        <Play /> Play
      </button>
    );
  }
  return (
    // biome-ignore lint/a11y/useMediaCaption: a server sends none
    <audio ref={focusAndPlay} src={url} controls onError={() => setFailed(true)} />
  );
}

/** WebKitGTK never starts a short sound by `autoplay`. A failure comes as the `error` event. */
function focusAndPlay(player: HTMLAudioElement | null) {
  player?.focus();
  player?.play().catch(() => undefined);
}

export function Unusable({ block, children }: { block: DataBlock; children: string }) {
  const saveIt = () => save(block.source.file, { type: "base64", data: block.data });
  const offer = (
    <button type="button" onClick={saveIt}>
      Save the file…
    </button>
  );
  return (
    <Callout tone="info" actions={offer}>
      <p role="status">{children}</p>
    </Callout>
  );
}
