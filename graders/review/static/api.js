// Talks to the server, and knows who is marking.

const { root, settings: given } = document.documentElement.dataset;
export const settings = JSON.parse(given);
export const marker = {
  name: settings.user || localStorage.getItem("workbook-marker") || "",
  tab: crypto.getRandomValues(new Uint32Array(3)).join("-"),
  showNames: false,
};

export const address = (path) => `${root}api/${path}${marker.showNames ? "?names=1" : ""}`;
export const picture = (id, which) => `${root}api/picture/${id}/${which}`;
export const link = ({ assignment, notebook, item }, ...rest) =>
  `#/${[assignment, notebook, item, ...rest].map(encodeURIComponent).join("/")}`;

export class Refused extends Error {
  constructor(message, reply = {}) {
    super(message);
    this.reply = reply;
  }
}

export async function request(path, body) {
  const headers = { "X-XSRFToken": settings.xsrf, "X-Marker": encodeURIComponent(marker.name) };
  const sending = body && { method: "POST", body: JSON.stringify(body), keepalive: path === "hold" };
  const response = await fetch(address(path), { headers, ...sending }).catch(() => {
    throw new Refused("The server does not answer. Start it again, then retry: your work is still on screen.");
  });
  if (response.status === 403) throw new Refused("You are signed out. Open the link with the token again.");
  const reply = await response.json().catch(() => ({}));
  Object.assign(document.getElementById("trouble"), { textContent: reply.trouble, hidden: !reply.trouble });
  if (!response.ok) throw new Refused(reply.message || `The server answered ${response.status}.`, reply);
  return reply;
}

export const ask = ({ assignment, notebook, item }, action, body = {}) =>
  request(action, { assignment, notebook, item, tab: marker.tab, ...body });
