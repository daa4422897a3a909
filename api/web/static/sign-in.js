import { hasToken, setToken } from "./lib/api.js";
import { button, h } from "./lib/dom.js";

export function signInPage(refused, done) {
  const input = h("input", { type: "password", required: true, autocomplete: "off", pattern: "[ -~]+" });
  const onsubmit = (event) => {
    event.preventDefault();
    setToken(input.value.trim());
    done();
  };
  return h(
    "form.narrow.panel.padded.stack",
    { onsubmit },
    h("h1", "This server needs a token"),
    h("p.muted", "Enter its ", h("code", "TWIN_API_TOKEN"), ". The token is kept until you close this tab."),
    h("label.field", "Token", input),
    refused && h("p.fault", { role: "alert" }, "The server refused that token."),
    h("div", h("button.primary", "Continue")),
  );
}

export function signOutButton() {
  const forget = () => {
    setToken(null);
    location.reload();
  };
  return hasToken() && button(".quiet", "Forget token", forget);
}
