// What a server says about itself.

import { useQuery } from "@tanstack/react-query";
import { execute, type ServerView } from "../../backend";
import { Empty } from "../../shared/components/Empty";
import { Facts } from "../../shared/components/Facts";
import { LongText } from "../../shared/components/LongText";

export function About({ server: { id, status, connectedAt } }: { server: ServerView }) {
  const { data: introduction } = useQuery({
    queryKey: ["introduction", id, connectedAt],
    queryFn: () => execute({ type: "getIntroduction", server: id }),
    enabled: status.type === "connected",
  });
  if (status.type !== "connected") {
    return <Empty title="Not known yet">The server describes itself once it is connected.</Empty>;
  }
  const { software, protocol, capabilities } = status;
  return (
    <>
      <Facts
        facts={{ Software: software, Protocol: protocol, Capabilities: capabilities.join(", ") }}
      />
      {introduction?.instructions && (
        <div className="field">
          <span className="caption">Its instructions for a model</span>
          <div className="block">
            <LongText text={introduction.instructions} />
          </div>
        </div>
      )}
    </>
  );
}
