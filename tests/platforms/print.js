// Prints a JSON list of messages through a library, for each count. null stands for an error.
const { FluentBundle, FluentResource } = require("@fluent/bundle");
const { IntlMessageFormat } = require("intl-messageformat");
const i18next = require("i18next");

const values = (count) => ({ name: "VALUEA", place: "VALUEB", count });

function icu(message, count) {
  const b = (parts) => `BOLD(${parts.join("")})`;
  return new IntlMessageFormat(message, "en").format({ ...values(count), b });
}

function fluent(message, count) {
  const bundle = new FluentBundle("en", { useIsolating: false });
  bundle.addResource(new FluentResource(`-brand = VALUEC\nkey = ${message}\n`));
  return bundle.formatPattern(bundle.getMessage("key").value, values(count));
}

function nested(message, count) {
  const instance = i18next.createInstance();
  const refuse = () => {
    throw new Error("no such key or value");
  };
  instance.init({
    lng: "en",
    initAsync: false,
    showSupportNotice: false,
    interpolation: { maxReplaces: 10 },
    resources: { en: { translation: { brand: "VALUEC", key: message } } },
    missingInterpolationHandler: refuse,
    parseMissingKeyHandler: refuse,
  });
  return instance.t("key", values(count));
}

const print = { icu, fluent, i18next: nested }[process.argv[2]];
const messages = JSON.parse(require("fs").readFileSync(0, "utf8"));
const printed = messages.map((message) => {
  try {
    return [417, 1].map((count) => print(message, count)).join(" / ");
  } catch {
    return null;
  }
});
console.log(JSON.stringify(printed));
