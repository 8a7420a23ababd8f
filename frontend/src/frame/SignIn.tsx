import { Building2, LockKeyhole, Plus, UserRound } from "lucide-react";
import { useState } from "react";

import { CreateAccount, SignIn as signInAs, SignInWith } from "../../wailsjs/go/desktop/Frame";
import type { service } from "../../wailsjs/go/models";
import { useChange } from "../backend";
import { Dialog } from "../ui/Dialog";
import { TextField } from "../ui/fields";
import { Problem } from "../ui/Page";

export function SignIn({ identity: { accounts, providers, obstacle } }: { identity: service.Identity }) {
  const enterWith = useChange(SignInWith);
  const [unlocking, setUnlocking] = useState<string>();
  const [creating, setCreating] = useState(false);
  const enter = useChange((name: string) => signInAs(name, ""));
  return (
    <main className="sign-in">
      <img src="/icon.svg" alt="" width={48} height={48} />
      <h1>You are signed out</h1>
      <p className="muted">Byleave refuses everything your agents ask until someone signs in.</p>
      <div className="accounts">
        {providers.map((name) => (
          <button key={name} className="button solid" onClick={() => enterWith.mutate(name)}>
            <Building2 size={15} aria-hidden /> Sign in with {name}
          </button>
        ))}
        {enterWith.isPending && <output className="muted">Finish signing in in your browser.</output>}
        {accounts.map(({ name, needsPassphrase }) => (
          <button key={name} className="button" onClick={() => (needsPassphrase ? setUnlocking(name) : enter.mutate(name))}>
            {needsPassphrase ? <LockKeyhole size={15} aria-hidden /> : <UserRound size={15} aria-hidden />}
            Sign in as {name}
          </button>
        ))}
        <button className="button quiet" onClick={() => setCreating(true)}>
          <Plus size={15} aria-hidden /> New local account
        </button>
      </div>
      <Problem error={enterWith.error ?? enter.error ?? obstacle} />
      {unlocking && <PassphraseDialog name={unlocking} onClose={() => setUnlocking(undefined)} />}
      {creating && <NewAccountDialog onClose={() => setCreating(false)} />}
    </main>
  );
}

function PassphraseDialog({ name, onClose }: { name: string; onClose: () => void }) {
  const [passphrase, setPassphrase] = useState("");
  const enter = useChange(() => signInAs(name, passphrase));
  return (
    <Dialog title={`Sign in as ${name}`} description="This account has a passphrase." confirm="Sign in" change={enter} onConfirm={enter.mutate} onClose={onClose}>
      <TextField label="Passphrase" type="password" value={passphrase} onChange={setPassphrase} />
    </Dialog>
  );
}

function NewAccountDialog({ onClose }: { onClose: () => void }) {
  const [name, setName] = useState("");
  const [passphrase, setPassphrase] = useState("");
  const [again, setAgain] = useState("");
  const create = useChange(() => (passphrase === again ? CreateAccount(name, passphrase) : Promise.reject(new Error("the two passphrases differ"))));
  return (
    <Dialog
      title="New local account"
      description="It lives on this device, with its own rules, connectors and log. A lost passphrase cannot be recovered."
      confirm="Create and sign in"
      change={create}
      onConfirm={create.mutate}
      onClose={onClose}
    >
      <TextField label="Name" value={name} onChange={setName} />
      <TextField label="Passphrase" type="password" placeholder="At least 8 characters" value={passphrase} onChange={setPassphrase} />
      <TextField label="Passphrase again" type="password" value={again} onChange={setAgain} />
    </Dialog>
  );
}
