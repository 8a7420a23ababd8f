import { button, expect, expectAccessible, goTo, installed } from "./machine.js";
import { addConnector, addModel, echoServer, test } from "./model.js";

const screens = ["Needs you", "Sessions", "Chat", "Routines", "Remembered", "Connectors", "Agents", "Activity", "Organization", "Settings"];
const windows = { small: { width: 480, height: 480 }, large: { width: 1400, height: 900 } };

/** Visits every screen in the smallest and a large window. Its screenshots stay in build/test/e2e. */
async function visitAll(page) {
  for (const [size, viewport] of Object.entries(windows)) {
    await page.setViewportSize(viewport);
    for (const screen of screens) {
      const item = page.getByRole("navigation").getByRole("button", { name: screen }).first();
      await item.press("Enter");
      await expect(item).toHaveAttribute("aria-current", "page");
      await expect(page.getByRole("main").getByRole("heading").first()).toBeAttached();
      await expectAccessible(page);
      expect(await page.getByRole("main").evaluate((main) => main.scrollWidth - main.clientWidth), `${screen} is wider than a ${size} window`).toBe(0);
      await page.emulateMedia({ colorScheme: size === "small" ? "dark" : "light" });
      await page.screenshot({ path: test.info().outputPath(`${size} ${screen}.png`) });
    }
  }
}

test("every screen, empty", ({ page }) => visitAll(page));

test("every screen, full and with failures", async ({ page, machine, model }) => {
  test.slow();
  await goTo(page, "Organization");
  await button(page, "Make one").click();
  await page.getByLabel("Name").fill("Northern Lighthouse Engineering");
  await button(page, "Create and switch").click();
  await expect(button(page, /^Account: Northern/)).toBeVisible();
  await addConnector(page, machine, "files", installed("mcp-server-filesystem"), machine.project);
  await addConnector(page, machine, "issue-tracker-staging", "sh", "-c", `test -e broken && exit 3; exec ${echoServer}`);
  machine.write("broken", "");
  await machine.mcp("issue-tracker-staging")("tools/list");
  machine.write("../.claude.json", "{}");
  machine.write("../.gemini/settings.json", "{ broken");

  await addModel(page, model);
  model.says("Three things changed:\n\n| File | Change |\n| --- | --- |\n| `main.go` | Reads its port from a flag |\n\n```sh\ngo test ./... -run TestAVeryLongNameThatDoesNotFitInASmallWindowAtAll\n```");
  await page.getByRole("textbox", { name: "Message" }).fill("Summarize what changed this week, and why it matters for the release");
  await button(page, "Send").click();
  await expect(page.getByRole("table")).toBeVisible();

  const long = `packages/${"deeply-nested/".repeat(8)}index.test.ts`;
  const asked = Array.from({ length: 30 }, (_, i) => machine.command(`npm test -- ${i % 3 ? `case-${i}` : long + i}`));
  await page.evaluate(async (count) => {
    const { Waiting, Answer } = window.go.desktop.NeedsYou;
    for (let answered = 0; answered < count; ) for (const { id, digest } of await Waiting()) await Answer({ id, digest, answer: answered++ % 5 ? "always" : "deny" });
  }, asked.length);
  await Promise.all(asked);
  for (const command of ["git push --force origin main", `cat .env && rm -rf ${long}`, "npm publish"]) void machine.command(command).catch(() => {});
  await visitAll(page);
});
