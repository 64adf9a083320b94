//! The size of everything that a caller can send. `docs/api.md` lists the same figures.

pub const SHOPPER_BODY_BYTES: usize = 64 * 1024;
pub const ADMIN_BODY_BYTES: usize = 2 * 1024 * 1024;
/// A buyer token has to fit in a cookie, which browsers cap at 4,096 bytes with its name.
pub const TOKEN_BYTES: usize = 4_000;
/// A longer hand-off token leaves out its lines' names and options. With the longest address, this
/// fits the 8 KiB that nginx and Apache allow a request's first line.
pub const NAMED_HAND_OFF_BYTES: usize = 6_000;
pub const SALE_ID_BYTES: usize = 64;
pub const SKU_BYTES: usize = 128;
pub const PRODUCT_ID_BYTES: usize = 255;
pub const BUYER_ID_BYTES: usize = 128;
pub const PAYMENT_ID_BYTES: usize = 255;
pub const IDEMPOTENCY_KEY_BYTES: usize = 255;
pub const URL_BYTES: usize = 2_000;
pub const NAME_CHARS: usize = 255;
pub const DESCRIPTION_CHARS: usize = 10_000;
pub const METADATA_BYTES: usize = 2_048;
pub const METADATA_DEPTH: usize = 16;
pub const UNSETTLED_SALES: u32 = 2_000;
pub const ITEMS: usize = 2_000;
pub const PRODUCTS: usize = 500;
/// Of one product.
pub const IMAGES: usize = 20;
/// Of one item.
pub const OPTIONS: usize = 10;
pub const LINKS: usize = 10;
/// A sale's products as JSON, with the texts of its items' `product`, `options` and `image_url`.
pub const CATALOGUE_BYTES: usize = 1024 * 1024;
pub const LINES: usize = 50;
pub const QUANTITY: u32 = 1_000;
pub const PRICE: u64 = 100_000_000_000;
pub const STOCK: u32 = 1_000_000_000;
pub const HOLD_SECONDS: u32 = 30 * 24 * 3_600;
pub const COOLDOWN_SECONDS: u32 = 3_600;
pub const SHARDS: u32 = 64;
pub const PAYMENTS: usize = 100;
/// Of one order.
pub const PART_REFUNDS: usize = 50;
/// How often one order's tracking can be given or corrected.
pub const SHIPMENT_CHANGES: usize = 20;
/// In one upload of tracking numbers.
pub const SHIPMENTS: usize = 5_000;
pub const REFERENCE_BYTES: usize = 255;
/// Of a carrier's name, and of a tracking number.
pub const TRACKING_BYTES: usize = 100;
pub const GROUP_BYTES: usize = 128;
pub const TURNSTILE_TOKEN_BYTES: usize = 2_048;
pub const TICKET_BYTES: usize = 512;
pub const ADMIT_PER_MINUTE: u32 = 1_000_000;
pub const BLOCKED: u64 = 50_000;
pub const BUYERS_IN_CALL: usize = 1_000;
pub const WAITLIST: u32 = 100_000;
pub const JOINS: usize = 20;
pub const ENTRIES: u64 = 5_000_000;
pub const EMAIL_BYTES: usize = 254;
pub const LOGIN_CODE_BYTES: usize = 128;
pub const COUNTRIES: usize = 250;
/// Stripe Checkout takes no more rates, and no longer name for one.
pub const SHIPPING_RATES: usize = 5;
pub const RATE_NAME_CHARS: usize = 100;
pub const PAGE: u32 = 1_000;

/// The largest total. It is exact as a JavaScript number, so no client rounds it.
pub const TOTAL: u64 = LINES as u64 * QUANTITY as u64 * PRICE;
const _: () = assert!(TOTAL < 1 << 53);
