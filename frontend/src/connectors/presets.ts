type Preset = {
  label: string;
  name: string;
  reach: string;
  /** What the person must supply, if a sign-in in the browser is not enough. */
  needs?: "token" | "client" | "folder";
  help: string;
};

const signsIn = "You will sign in with your browser.";

export const presets: Preset[] = [
  { label: "GitHub", name: "github", reach: "https://api.githubcopilot.com/mcp/", needs: "token", help: "Make a personal access token in GitHub's developer settings." },
  { label: "Jira", name: "jira", reach: "https://mcp.atlassian.com/v1/mcp/authv2", help: `Covers Confluence too. ${signsIn}` },
  {
    label: "Slack",
    name: "slack",
    reach: "https://mcp.slack.com/mcp",
    needs: "client",
    help: "Slack needs an app of your workspace's own, with the redirect address http://127.0.0.1:47863/callback.",
  },
  { label: "Notion", name: "notion", reach: "https://mcp.notion.com/mcp", help: signsIn },
  { label: "Linear", name: "linear", reach: "https://mcp.linear.app/mcp", help: signsIn },
  { label: "ClickUp", name: "clickup", reach: "https://mcp.clickup.com/mcp", help: signsIn },
  { label: "Files", name: "files", reach: "npx -y @modelcontextprotocol/server-filesystem", needs: "folder", help: "Lets agents work in one folder. It needs Node.js." },
];
