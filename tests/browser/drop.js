// A clothing brand's drop: 3 products × 2 colours × 6 sizes, 2 for each buyer and 1 of each
// product. It is loaded as a merchant would load it, from a file in the shape of Shopify's export.
import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { inSeconds, shopUrl, unique, untilPublic } from "./stack.js";

const binary = process.env.DOORBUSTER_BINARY ?? ".dev/bin/doorbuster";

const SIZES = ["XS", "S", "M", "L", "XL", "XXL"];
const PRODUCTS = [
  { handle: "hoodie", title: "Harbour Hoodie", price: "120.00", colours: ["Black", "Sand"] },
  {
    handle: "tee",
    title: "Harbour Tee",
    price: "45.00",
    usual: "55.00",
    colours: ["White", "Navy"],
  },
  { handle: "cap", title: "Harbour Cap", price: "35.00", colours: ["Navy", "Sand"] },
];
const HEADER =
  "Handle,Title,Body (HTML),Option1 Name,Option1 Value,Option2 Name,Option2 Value,Variant SKU," +
  "Variant Inventory Qty,Variant Price,Variant Compare At Price,Image Src,Variant Image";

/** The caps are gone, and so is the smallest hoodie. One black hoodie is left in XL. */
function stockOf(sku) {
  if (sku.startsWith("cap") || /^hoodie-.*-XS$/.test(sku)) return 0;
  return sku === "hoodie-black-XL" ? 1 : 8;
}

function rowsOf({ handle, title, price, usual = "", colours }) {
  const photo = (colour, side = "") => `${shopUrl}/${handle}-${colour.toLowerCase()}${side}.svg`;
  const photos = colours.flatMap((colour) => [photo(colour), photo(colour, "-back")]);
  const variants = colours.flatMap((colour) => SIZES.map((size) => ({ colour, size })));
  return variants.map(({ colour, size }, index) => {
    const sku = `${handle}-${colour.toLowerCase()}-${size}`;
    const once = (text) => (index ? "" : text);
    const about = once(`<p>Heavy cotton &amp; a relaxed fit.</p><p>One run only.</p>`);
    const options = [once("Colour"), colour, once("Size"), size];
    const goods = [sku, stockOf(sku), price, usual, photos[index] ?? "", photo(colour)];
    return [handle, once(title), about, ...options, ...goods].join();
  });
}

/** An open test sale that the edge already knows. @param {object} [fields] */
export async function createDrop(fields) {
  const sale = {
    id: unique("drop"),
    title: "The Harbour collection",
    description: "Three pieces for cold mornings by the water.",
    currency: "EUR",
    starts_at: inSeconds(-60),
    ends_at: inSeconds(3600),
    checkout_url: `${shopUrl}/checkout`,
    listed: false,
    test: true,
    limit_per_buyer: 2,
    price_note: "Incl. VAT, plus shipping",
    links: ["Size guide", "Terms", "Privacy"].map((label) => ({ label, url: `${shopUrl}/` })),
    products: PRODUCTS.map(({ handle }) => ({ id: handle, limit_per_buyer: 1 })),
    ...fields,
  };
  const folder = await mkdtemp(join(tmpdir(), "doorbuster-drop-"));
  try {
    const saleFile = join(folder, "sale.json");
    const itemsFile = join(folder, "products_export.csv");
    await writeFile(saleFile, JSON.stringify(sale));
    await writeFile(itemsFile, [HEADER, ...PRODUCTS.flatMap(rowsOf)].join("\r\n"));
    await promisify(execFile)(binary, ["sale", "create", saleFile, "--items", itemsFile]);
  } finally {
    await rm(folder, { recursive: true });
  }
  await untilPublic(sale, { id: sale.id });
  return sale;
}
