import "./frame.css";

import { Bot, History, Inbox, Plug, SlidersHorizontal } from "lucide-react";
import { useEffect, useState } from "react";

import { Reviews } from "../../wailsjs/go/desktop/Connectors";
import { Identity, TakePage } from "../../wailsjs/go/desktop/Frame";
import { Waiting } from "../../wailsjs/go/desktop/NeedsYou";
import type { service } from "../../wailsjs/go/models";
import { EventsOn } from "../../wailsjs/runtime/runtime";
import { Agents } from "../agents/Agents";
import { useLive } from "../backend";
import { Connectors } from "../connectors/Connectors";
import { NeedsYou } from "../needs-you/NeedsYou";
import { Remembered } from "../remembered/Remembered";
import { Settings } from "../settings/Settings";
import { Problem } from "../ui/Page";
import { AccountMenu, SignOutDialog } from "./AccountMenu";
import { Navigate } from "./navigate";
import { SignIn } from "./SignIn";

const pages = [
  { path: "needs-you", label: "Needs you", icon: Inbox, Screen: NeedsYou },
  { path: "remembered", label: "Remembered", icon: History, Screen: Remembered },
  { path: "connectors", label: "Connectors", icon: Plug, Screen: Connectors },
  { path: "agents", label: "Agents", icon: Bot, Screen: Agents },
  { path: "settings", label: "Settings", icon: SlidersHorizontal, Screen: Settings },
] as const;

export function App() {
  const identity = useLive("identity", Identity);
  if (!identity.data) return <Problem error={identity.error} />;
  return identity.data.user ? <SignedIn identity={identity.data} /> : <SignIn accounts={identity.data.accounts} />;
}

function SignedIn({ identity }: { identity: service.Identity }) {
  const [path, setPath] = useState("needs-you");
  const [signingOut, setSigningOut] = useState(false);
  const waiting = useLive("waiting", Waiting).data ?? [];
  const needed = waiting.length + (useLive("reviews", Reviews).data?.length ?? 0);

  useEffect(() => {
    const follow = async () => {
      const asked = await TakePage();
      if (asked === "sign-out") setSigningOut(true);
      else if (asked) setPath(asked);
    };
    void follow();
    return EventsOn("navigate", () => void follow());
  }, []);

  const current = pages.find((page) => page.path === path.split("/")[0]) ?? pages[0];
  return (
    <Navigate value={setPath}>
      <div className="frame">
        <nav className="sidebar" aria-label="Screens">
          <div className="brand">
            <img src="/icon.svg" alt="" width={22} height={22} />
            <span className="wide-only">Byleave</span>
          </div>
          {pages.map((page) => (
            <button key={page.path} className="nav-item" aria-current={page === current ? "page" : undefined} onClick={() => setPath(page.path)}>
              <page.icon size={16} aria-hidden />
              <span className="wide-only grow">{page.label}</span>
              {page.path === "needs-you" && needed > 0 && <span className="counter">{needed}</span>}
            </button>
          ))}
          <span className="grow" />
          <AccountMenu identity={identity} onSignOut={() => setSigningOut(true)} />
        </nav>
        <main key={`${identity.organization}/${path}`}>
          <current.Screen at={path.split("/")[1] ?? ""} />
        </main>
      </div>
      <output className="visually-hidden">{waiting.length > 0 && `${waiting.length} waiting. Latest: ${waiting.at(-1)?.title}`}</output>
      {signingOut && <SignOutDialog onClose={() => setSigningOut(false)} />}
    </Navigate>
  );
}
