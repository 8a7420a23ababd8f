import { useState } from "react";

import * as backend from "../../wailsjs/go/desktop/Organization";
import type { org } from "../../wailsjs/go/models";
import { useChange } from "../backend";
import { TextField } from "../ui/fields";
import { Problem, Section } from "../ui/Page";

export function Publish({ options, joined }: { options: org.Policy; joined: boolean }) {
  const onWeb = options.address.includes("://");
  const [folder, setFolder] = useState(onWeb ? "" : options.address.replace(/[\\/][^\\/]*$/, ""));
  const [address, setAddress] = useState(onWeb ? options.address : "");
  const [keyFile, setKeyFile] = useState("");
  const publish = useChange(() => backend.Publish({ folder, address, keyFile }));
  return (
    <Section title="Publish to other devices" lead="This writes the signed policy, a readable copy and an invitation to a folder. Share the folder, or put policy.jws on any HTTPS host.">
      <form
        className="pairs"
        onSubmit={(event) => {
          event.preventDefault();
          publish.mutate();
        }}
      >
        <TextField label="Folder" className="mono" placeholder="/mnt/shared/byleave" value={folder} onChange={setFolder} />
        <TextField label="Its web address, if you will upload it" className="mono" placeholder="https://example.com/policy.jws" value={address} onChange={setAddress} />
        <TextField label={joined ? "Signing key file" : "Signing key file, unless the keyring is to keep one"} className="mono" value={keyFile} onChange={setKeyFile} />
        <button className="button solid" aria-busy={publish.isPending}>
          Sign and publish
        </button>
      </form>
      <Problem error={publish.error} />
      {publish.data && (
        <>
          <output>Version {options.version} is published. People join with this link:</output>
          <pre className="code">{publish.data}</pre>
        </>
      )}
    </Section>
  );
}
