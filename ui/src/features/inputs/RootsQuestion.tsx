// A run's request for folders, when its server has none saved.

import type { InputView } from "../../backend";
import { FolderList } from "../../shared/servers/FolderList";
import { AnswerLayout, type Choice, DECLINE } from "./answer/AnswerLayout";
import { useDraft } from "./answer/drafts";
import { Message } from "./answer/Message";

export function RootsQuestion({ input }: { input: InputView }) {
  const [folders, setFolders] = useDraft<string[]>(input.id, () => []);
  const share = (label: string, save: boolean): Choice => ({
    label,
    primary: !save,
    // Saved roots already answer in the person's place.
    once: save,
    disabled: folders.length === 0,
    answer: () => ({ type: "share", folders, save }),
  });
  const choices = [
    { ...DECLINE, label: "Share nothing" },
    share("Save for this server", true),
    share("Share once", false),
  ];
  return (
    <AnswerLayout input={input} choices={choices}>
      <Message text="Which folders may it read?" />
      <p className="dim">
        The server is told their paths. Folders that you save answer its later requests without
        asking.
      </p>
      <FolderList folders={folders} onChange={setFolders} />
    </AnswerLayout>
  );
}
