// Follows the task that a reference file names.

import { useState } from "react";
import { execute, pickReference } from "../../../backend";
import { Disclosure } from "../../../shared/components/Disclosure";
import { FormDialog } from "../../../shared/components/FormDialog";
import { SelectField, TextField } from "../../../shared/components/fields";
import { OptionFields } from "../../../shared/options/OptionFields";
import { startOptions, toOptions } from "../../../shared/options/options";
import { useEngine } from "../../../state/engine";
import { showStartedRun } from "../../../state/navigation";

export function ResumeDialog() {
  const servers = useEngine((engine) => engine.servers);
  const [file, setFile] = useState("");
  const [serverId, setServerId] = useState("");
  const [options, setOptions] = useState(() => startOptions());
  const server = servers.find(({ id }) => id === serverId);

  async function resume() {
    if (file === "") throw new Error("Choose the file that holds the task's reference.");
    const command = { file, server: server?.id ?? null, options: await toOptions(options) };
    showStartedRun(await execute({ type: "resume", ...command }));
  }

  return (
    <FormDialog title="Resume a task" submit="Resume" onSubmit={resume}>
      <TextField
        label="Reference file"
        hint="Written by Hand off, or by another MCP client."
        mono
        focused
        value={file}
        onChange={setFile}
      />
      <button
        type="button"
        className="start"
        onClick={async () => setFile((await pickReference()) ?? file)}
      >
        Choose a file…
      </button>
      <SelectField
        label="Server"
        hint="Naming one sends the task's id there, even if another server issued it."
        options={[
          ["", "The one that issued the task"],
          ...servers.map(({ id, settings }) => [id, settings.name] as const),
        ]}
        value={serverId}
        onChange={setServerId}
      />
      <Disclosure title="Advanced">
        <OptionFields server={server} draft={options} onChange={setOptions} />
      </Disclosure>
    </FormDialog>
  );
}
