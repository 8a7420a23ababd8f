import "./frame.css";

import { Bot, Building2, CalendarClock, History, Inbox, MessagesSquare, Plug, ScrollText, SlidersHorizontal, Undo2 } from "lucide-react";
import { lazy, startTransition, Suspense, use, useEffect, useRef, useState } from "react";

import { Identity, TakePage } from "../../wailsjs/go/desktop/Frame";
import type { service } from "../../wailsjs/go/models";
import { EventsOn } from "../../wailsjs/runtime/runtime";
import { queryClient, useLive } from "../backend";
import { useWaiting } from "../needs-you/cards";
import { NeedsYou, useOtherNeeds } from "../needs-you/NeedsYou";
import { JoinDialog } from "../organization/Join";
import { Problem } from "../ui/Page";
import { AccountMenu, SignOutDialog } from "./AccountMenu";
import { Navigate } from "./navigate";
import { SignIn } from "./SignIn";

// Only the first screen is read at start, so that it paints sooner.
const pages = [
  { path: "needs-you", label: "Needs you", icon: Inbox, Screen: NeedsYou },
  { path: "sessions", label: "Sessions", icon: Undo2, Screen: lazy(async () => ({ default: (await import("../sessions/Sessions")).Sessions })) },
  { path: "chat", label: "Chat", icon: MessagesSquare, Screen: lazy(async () => ({ default: (await import("../chat/Chat")).Chat })) },
  { path: "routines", label: "Routines", icon: CalendarClock, Screen: lazy(async () => ({ default: (await import("../routines/Routines")).Routines })) },
  { path: "remembered", label: "Remembered", icon: History, Screen: lazy(async () => ({ default: (await import("../remembered/Remembered")).Remembered })) },
  { path: "connectors", label: "Connectors", icon: Plug, Screen: lazy(async () => ({ default: (await import("../connectors/Connectors")).Connectors })) },
  { path: "agents", label: "Agents", icon: Bot, Screen: lazy(async () => ({ default: (await import("../agents/Agents")).Agents })) },
  { path: "activity", label: "Activity", icon: ScrollText, Screen: lazy(async () => ({ default: (await import("../activity/Activity")).Activity })) },
  { path: "organization", label: "Organization", icon: Building2, Screen: lazy(async () => ({ default: (await import("../organization/Organization")).Organization })) },
  { path: "settings", label: "Settings", icon: SlidersHorizontal, Screen: lazy(async () => ({ default: (await import("../settings/Settings")).Settings })) },
] as const;

const pageAt = (path: string) => pages.find((page) => page.path === path.split("/")[0]) ?? pages[0];

export function App() {
  const identity = useLive("identity", Identity);
  const [path, setPath] = useState("needs-you");
  // In a transition, the last screen stays until the next has loaded. Within a screen nothing loads, and what stayed would take keys.
  const navigate = (to: string) => (pageAt(to) === pageAt(path) ? setPath(to) : startTransition(() => setPath(to)));
  const [signingOut, setSigningOut] = useState(false);
  const [invitation, setInvitation] = useState<string>();

  useEffect(() => {
    const follow = async () => {
      const asked = await TakePage();
      if (asked === "sign-out") setSigningOut(true);
      else if (asked.startsWith("join?")) setInvitation(`byleave://${asked}`);
      else if (asked) startTransition(() => setPath(asked));
    };
    void follow();
    return EventsOn("navigate", () => void follow());
  }, []);

  // A screen shows what it last read while it reads again, and that may be another user's.
  const owner = `${identity.data?.user}/${identity.data?.organization}`;
  const lastOwner = useRef(owner);
  useEffect(() => {
    if (lastOwner.current !== owner) queryClient.removeQueries({ type: "inactive" });
    lastOwner.current = owner;
  }, [owner]);

  if (!identity.data) return <Problem error={identity.error} />;
  const { user } = identity.data;
  return (
    <Navigate value={navigate}>
      {user ? <SignedIn identity={identity.data} path={path} onSignOut={() => setSigningOut(true)} /> : <SignIn identity={identity.data} />}
      {signingOut && (
        <SignOutDialog
          onClose={() => setSigningOut(false)}
          onDone={() => {
            setSigningOut(false);
            setPath("needs-you");
          }}
        />
      )}
      {invitation && <JoinDialog link={invitation} onClose={() => setInvitation(undefined)} />}
    </Navigate>
  );
}

function SignedIn({ identity, path, onSignOut }: { identity: service.Identity; path: string; onSignOut: () => void }) {
  const setPath = use(Navigate);
  const waiting = useWaiting().data ?? [];
  const needed = waiting.length + useOtherNeeds();
  const current = pageAt(path);
  return (
    <>
      <div className="frame">
        <nav className="sidebar" aria-label="Screens">
          <div className="brand">
            <img src="/icon.svg" alt="" width={22} height={22} />
            <span className="wide-only">Byleave</span>
          </div>
          {pages.map((page) => (
            <button key={page.path} className="nav-item" title={page.label} aria-current={page === current ? "page" : undefined} onClick={() => setPath(page.path)}>
              <page.icon size={16} aria-hidden />
              <span className="wide-only grow">{page.label}</span>
              {page.path === "needs-you" && needed > 0 && <span className="counter">{needed}</span>}
            </button>
          ))}
          <span className="grow" />
          <AccountMenu identity={identity} onSignOut={onSignOut} />
        </nav>
        <Suspense>
          <main key={`${identity.organization}/${path}`}>
            <Problem error={identity.obstacle && `everything is refused: ${identity.obstacle}`} />
            <current.Screen at={path.split("/")[1] ?? ""} />
          </main>
        </Suspense>
      </div>
      <output className="visually-hidden">{waiting.length > 0 && `${waiting.length} waiting. Latest: ${waiting.at(-1)?.title}`}</output>
    </>
  );
}
