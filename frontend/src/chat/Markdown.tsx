import { Check, Copy, Image } from "lucide-react";
import { Component, memo, type ReactNode, use, useRef, useState } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import gfm from "remark-gfm";

import { OpenLink } from "../../wailsjs/go/desktop/Chat";
import { ClipboardSetText } from "../../wailsjs/runtime/runtime";
import { Navigate } from "../frame/navigate";

/** A button, since an anchor could be followed inside the window by a middle click or a drag. */
function Link({ to = "", children }: { to?: string; children: ReactNode }) {
  const navigate = use(Navigate);
  const page = /^byleave:\/\/(connectors\/[\w-]+)$/.exec(to)?.[1];
  if (!page && !/^https?:\/\//i.test(to)) return children;
  return (
    <button type="button" className="link" title={to} onClick={() => (page ? navigate(page) : void OpenLink(to))}>
      {children}
    </button>
  );
}

function CodeBlock({ children }: { children?: ReactNode }) {
  const code = useRef<HTMLPreElement>(null);
  const [copied, setCopied] = useState(false);
  return (
    <div className="code-block">
      <pre ref={code} className="code">
        {children}
      </pre>
      <button className="button quiet" aria-label={copied ? "Copied" : "Copy code"} onBlur={() => setCopied(false)} onClick={() => void ClipboardSetText(code.current?.textContent ?? "").then(setCopied)}>
        {copied ? <Check size={14} aria-hidden /> : <Copy size={14} aria-hidden />}
      </button>
    </div>
  );
}

const Heading = ({ children }: { children?: ReactNode }) => <h2>{children}</h2>;

const components: Components = {
  a: ({ href, children }) => <Link to={href}>{children}</Link>,
  // Loading an image would tell its host whatever the model put in the address.
  img: ({ src, alt }) => (
    <Link to={src}>
      <Image size={13} aria-hidden /> Image not loaded{alt && `: ${alt}`}
    </Link>
  ),
  input: ({ checked }) => (checked ? "☑" : "☐"),
  pre: CodeBlock,
  h1: Heading,
  h3: Heading,
  h4: Heading,
  h5: Heading,
  h6: Heading,
};

const plugins = [gfm];

// Link decides what an address may do.
const unchanged = (address: string) => address;

/** The parser is slow on long texts, and on long runs of marks that nest. */
const slowToParse = (text: string) => text.length > 100_000 || /(?:[>*_[] ?|[+-] |\d[.)] ){200}/.test(text);

/** The parser recurses, so a text can still be too deep for it. That must not take the window down. */
class OrElse extends Component<{ fallback: ReactNode; children: ReactNode }> {
  override state = { failed: false };
  static getDerivedStateFromError = () => ({ failed: true });
  override render() {
    return this.state.failed ? this.props.fallback : this.props.children;
  }
}

/** Shows a model's Markdown. HTML in it stays text. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const plain = <p className="plain">{text}</p>;
  if (slowToParse(text)) return plain;
  return (
    <OrElse fallback={plain}>
      <div className="markdown">
        <ReactMarkdown remarkPlugins={plugins} components={components} urlTransform={unchanged}>
          {text}
        </ReactMarkdown>
      </div>
    </OrElse>
  );
});
