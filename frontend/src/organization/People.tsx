import { useState } from "react";

import { SetOptions, SetRole } from "../../wailsjs/go/desktop/Organization";
import type { org, store } from "../../wailsjs/go/models";
import { useChange } from "../backend";
import { Picker, TextField } from "../ui/fields";
import { Problem, Section } from "../ui/Page";

const roles = [
  { value: "", label: "Not a member" },
  { value: "member", label: "Member" },
  { value: "administrator", label: "Administrator" },
];

const signInFields = [
  ["issuer", "Issuer", "https://login.example.com"],
  ["clientId", "Client id", "A public client, with PKCE"],
  ["organizationClaim", "Claim that names the organization", "groups"],
  ["organizationValue", "Value that admits a person", "acme"],
  ["roleClaim", "Claim that names the role", "roles"],
  ["administratorRole", "Value that makes an administrator", "byleave-admin"],
] as const;

export function People({ options, members }: { options: org.Policy; members: store.Membership[] }) {
  const [signIn, setSignIn] = useState(options.signIn);
  const save = useChange(() => SetOptions({ ...options, signIn }));
  const setRole = useChange((change: { id: string; role: string }) => SetRole(change.id, change.role));
  const clean = signInFields.every(([key]) => signIn[key] === options.signIn[key]);
  return (
    <>
      {members.length > 0 && (
        <Section title="Accounts on this device" lead="On other devices, whoever joins with the invitation is a member.">
          <ul className="rows">
            {members.map(({ userId, name, role }) => (
              <li key={userId}>
                <strong className="grow">{name}</strong>
                <Picker label={`Role of ${name}`} value={role} options={roles} onChange={(chosen) => setRole.mutate({ id: userId, role: chosen })} />
              </li>
            ))}
          </ul>
          <Problem error={setRole.error} />
        </Section>
      )}
      <Section title="Company sign-in" lead="With an OpenID provider, its claims decide who belongs and who administers. Register http://127.0.0.1/callback, on any port.">
        <form
          className="pairs"
          onSubmit={(event) => {
            event.preventDefault();
            save.mutate();
          }}
        >
          {signInFields.map(([key, label, example]) => (
            <TextField key={key} label={label} placeholder={example} value={signIn[key]} onChange={(value) => setSignIn({ ...signIn, [key]: value.trim() })} />
          ))}
          <button className="button" aria-disabled={clean}>
            {clean ? "Saved" : "Save"}
          </button>
        </form>
        <Problem error={save.error} />
      </Section>
    </>
  );
}
