import { Verify } from "../../wailsjs/go/desktop/Activity";
import { useLive } from "../backend";
import { Page } from "../ui/Page";

export function Activity() {
  return <Page title="Activity">{useLive("verify", Verify).data}</Page>;
}
