// The key is the link's fragment, which a browser never sends, so it is in no log on the way.

import { byId, call } from "./page.js";

async function signIn(link) {
  await call("/sign-in", { key: link.split("#").pop().trim() });
  location.replace(byId("link").dataset.then);
}

byId("link").onsubmit = (event) => {
  event.preventDefault();
  signIn(byId("key").value);
};
addEventListener("hashchange", () => signIn(location.hash));
if (location.hash) signIn(location.hash);
