// What the API answers. `npm run types` generates this from the OpenAPI document.

export type AnySchema =
  | Accepted
  | Activity
  | ActivityPage
  | Alert
  | "webhooks_failing"
  | "webhooks_dead"
  | "webhooks_unset"
  | "mail_failing"
  | "mail_dead"
  | "refunds_failed"
  | AlertList
  | Audit
  | {
      chain: string;
      round: number;
      type: "drand";
    }
  | {
      commitment: string;
      type: "seed";
    }
  | BlockedCount
  | BuyerPage
  | BuyerRecord
  | Charge
  | "open"
  | "expired"
  | "authorised"
  | "declined"
  | "released"
  | "captured"
  | "refunding"
  | "refunded"
  | "refund_failed"
  | Checklist
  | ChecklistItem
  | "problem"
  | "warning"
  | "ok"
  | "shop"
  | "stripe"
  | "none"
  | CheckoutPage
  | Clock
  | "invalid_request"
  | "unauthorized"
  | "invalid_link"
  | "invalid_ticket"
  | "challenge_failed"
  | "forbidden"
  | "not_invited"
  | "not_found"
  | "method_not_allowed"
  | "not_started"
  | "ended"
  | "paused"
  | "not_your_turn"
  | "sold_out"
  | "limit_reached"
  | "wrong_state"
  | "already_exists"
  | "not_enough_stock"
  | "waitlist_full"
  | "link_expired"
  | "too_large"
  | "idempotency_mismatch"
  | "amount_mismatch"
  | "rate_limited"
  | "internal"
  | "busy"
  | "network"
  | "recipient"
  | "pending"
  | "delivered"
  | "dead"
  | Draw
  | Entry
  | EntryPage
  | "entered"
  | "waiting"
  | "won"
  | "left"
  | "lost"
  | "excluded"
  | Event
  | Order
  | Sale
  | EventPage
  | "order.held"
  | "order.paid"
  | "order.expired"
  | "order.cancelled"
  | "order.extended"
  | "order.refund_due"
  | "order.duplicate_payment"
  | "order.refunded"
  | "order.shipped"
  | "order.charge_changed"
  | "order.partly_refunded"
  | "order.shipment_changed"
  | "order.payment_reused"
  | "sale.settled"
  | "draw.frozen"
  | "draw.won"
  | "draw.decided"
  | "waitlist.joined"
  | "waitlist.left"
  | "waitlist.offered"
  | ExplainedBlock
  | ExplainedEntry
  | ExplainedMail
  | ExplainedOrder
  | ExplainedRefusal
  | "plain"
  | "shopify"
  | "woocommerce"
  | FoundBuyer
  | Goods
  | Health
  | ImportedBuyers
  | ImportedItems
  | IssuedLink
  | Item
  | ItemReport
  | ItemStatus
  | ItemToPick
  | LatencyBucket
  | LeftOutRow
  | "email"
  | "card"
  | "address"
  | Line
  | LiveFigures
  | Mail
  | "code"
  | "turn"
  | "held"
  | "paid"
  | "shipped"
  | "reminder"
  | MailPage
  | "dropped"
  | Me
  | Me2
  | Member
  | MemberWithKey
  | "first_come"
  | "draw"
  | "waiting_room"
  | NewItem
  | OrderLine
  | OrderPage
  | "rejected"
  | "cancelled"
  | "refund_due"
  | "likely"
  | "possible"
  | "unlikely"
  | Owned
  | PartRefund
  | Payment
  | "closed"
  | "frozen"
  | "drawing"
  | "decided"
  | PickList
  | Prize
  | Problem
  | Product
  | ProductLimit
  | Proof
  | ProofEntry
  | PublicItem
  | PublicSale
  | PublicSalePage
  | "cancelled_by_buyer"
  | "cancelled_by_operator"
  | "settled"
  | "restocked"
  | "written_off"
  | Redelivered
  | RefusedRow
  | Reminder
  | "owner"
  | "manager"
  | "support"
  | "warehouse"
  | "viewer"
  | RoomStatus
  | SaleLink
  | SalePage
  | SalePreview
  | SaleReport
  | SaleSummary
  | SaleSummaryPage
  | SearchResults
  | ShipTo
  | Shipment
  | Shipping
  | ShippingRate
  | Shop
  | SignInWays
  | StaffList
  | Standing
  | "upcoming"
  | TestMailResult
  | TimelinePoint
  | Turn
  | "before_start"
  | "called"
  | TurnstileWidget
  | UploadedShipments
  | Webhook
  | WebhookPage
  | Winner
  | Winners;

export interface Accepted {
  [k: string]: never;
}
export interface Activity {
  action: string;
  at: string;
  order: string | null;
  role: string;
  sale: string | null;
  subject: string | null;
  who: string;
}
export interface ActivityPage {
  activity: Activity[];
  next_cursor: string | null;
}
export interface Alert {
  count: number;
  detail: string;
  kind:
    | "webhooks_failing"
    | "webhooks_dead"
    | "webhooks_unset"
    | "mail_failing"
    | "mail_dead"
    | "refunds_failed";
  more: boolean;
  orders: string[];
  remedy: string;
  since: string | null;
}
export interface AlertList {
  alerts: Alert[];
}
export interface Audit {
  ok: boolean;
  problems: string[];
  warnings: string[];
}
export interface BlockedCount {
  count: number;
  unknown?: number | null;
}
export interface BuyerPage {
  buyers: string[];
  next_cursor: string | null;
}
export interface BuyerRecord {
  blocks: ExplainedBlock[];
  email: string | null;
  email_unverified: boolean;
  entries: ExplainedEntry[];
  id: string;
  mails: ExplainedMail[];
  more: boolean;
  name: string | null;
  orders: ExplainedOrder[];
}
export interface ExplainedBlock {
  sale: string;
  why: string;
}
export interface ExplainedEntry {
  entry: Entry;
  why: string;
}
export interface Entry {
  buyer: string | null;
  created_at: string;
  id: string;
  /**
   * @minItems 1
   * @maxItems 50
   */
  lines: Line[];
  metadata: {
    [k: string]: never;
  } | null;
  order_id: string | null;
  place: number | null;
  pseudonym: string | null;
  rank: number | null;
  receipt: string | null;
  sale: string;
  state: "entered" | "waiting" | "won" | "left" | "lost" | "excluded";
  test: boolean;
}
export interface Line {
  quantity: number;
  sku: string;
}
export interface ExplainedMail {
  at: string;
  id: string;
  kind: "code" | "won" | "turn" | "held" | "paid" | "shipped" | "refunded" | "reminder" | "lost";
  order: string | null;
  sale: string | null;
  state: "pending" | "delivered" | "dead" | "dropped";
  why: string;
}
export interface ExplainedOrder {
  order: Order;
  why: string;
}
export interface Order {
  buyer: string | null;
  charge: Charge | null;
  charged: number | null;
  checkout: "shop" | "stripe" | "none";
  checkout_url: string | null;
  created_at: string;
  currency: string;
  currency_exponent: number;
  email: string | null;
  id: string;
  lines: OrderLine[];
  metadata: {
    [k: string]: never;
  } | null;
  pay_by: string | null;
  payments: Payment[];
  reason:
    | "not_started"
    | "ended"
    | "paused"
    | "sold_out"
    | "limit_reached"
    | "link_expired"
    | "invalid_request"
    | "forbidden"
    | "cancelled_by_buyer"
    | "cancelled_by_operator"
    | "settled"
    | "restocked"
    | "written_off"
    | null;
  reference: string | null;
  refunds: PartRefund[];
  sale: string;
  ship_to: ShipTo | null;
  shipment: Shipment | null;
  state:
    | "pending"
    | "rejected"
    | "held"
    | "paid"
    | "shipped"
    | "expired"
    | "cancelled"
    | "refund_due"
    | "refunded";
  test: boolean;
  total: number;
  unchecked?: ("email" | "card" | "address")[];
  version: number;
}
export interface Charge {
  email: string | null;
  failure: string | null;
  limit_by: "email" | "card" | "address" | null;
  reason:
    | "not_started"
    | "ended"
    | "paused"
    | "sold_out"
    | "limit_reached"
    | "link_expired"
    | "invalid_request"
    | "forbidden"
    | "cancelled_by_buyer"
    | "cancelled_by_operator"
    | "settled"
    | "restocked"
    | "written_off"
    | null;
  refunded: number;
  shipping: number;
  shipping_rate: string | null;
  state:
    | "open"
    | "expired"
    | "authorised"
    | "declined"
    | "released"
    | "captured"
    | "refunding"
    | "refunded"
    | "refund_failed";
  tax: number;
}
export interface OrderLine {
  metadata?: {
    [k: string]: never;
  } | null;
  name: string | null;
  options: {
    [k: string]: string;
  };
  price: number;
  product: string | null;
  quantity: number;
  refunded?: number;
  sku: string;
}
export interface Payment {
  amount: number | null;
  payment_id: string;
  received_at: string;
}
export interface PartRefund {
  amount: number;
  at: string;
  lines: Line[];
  restock: boolean;
}
export interface ShipTo {
  city: string | null;
  country: string | null;
  line1: string | null;
  line2: string | null;
  name: string | null;
  postal_code: string | null;
  state: string | null;
}
export interface Shipment {
  carrier: string | null;
  shipped_at: string;
  tracking_number: string | null;
  tracking_url: string | null;
}
export interface Checklist {
  checked_at: string;
  checks: ChecklistItem[];
  ready: boolean;
}
export interface ChecklistItem {
  detail: string;
  id: string;
  remedy: string | null;
  state: "problem" | "warning" | "ok";
  title: string;
}
export interface CheckoutPage {
  url: string;
}
export interface Clock {
  now_ms: number;
}
export interface Draw {
  beacon:
    | {
        chain: string;
        round: number;
        type: "drand";
      }
    | {
        commitment: string;
        type: "seed";
      };
  decided_at: string | null;
  draws_at: string;
  frozen_at: string | null;
  frozen_late: boolean;
  list_hash: string | null;
  phase: "open" | "closed" | "frozen" | "drawing" | "decided";
  public_key: string;
  ranked: number;
  reveal: string | null;
  waitlist_closed: boolean;
  winners: number;
}
export interface EntryPage {
  entries: Entry[];
  next_cursor: string | null;
}
export interface Event {
  data: Order | Sale | Entry;
  id: string;
  timestamp: string;
  type:
    | "order.held"
    | "order.paid"
    | "order.expired"
    | "order.cancelled"
    | "order.extended"
    | "order.refund_due"
    | "order.duplicate_payment"
    | "order.refunded"
    | "order.shipped"
    | "order.charge_changed"
    | "order.partly_refunded"
    | "order.shipment_changed"
    | "order.payment_reused"
    | "sale.settled"
    | "draw.frozen"
    | "draw.won"
    | "draw.decided"
    | "waitlist.joined"
    | "waitlist.left"
    | "waitlist.offered";
  who?: string | null;
}
export interface Sale {
  admit_per_minute: number | null;
  automatic_tax: boolean;
  blocked_count: number;
  checkout: "shop" | "stripe" | "none";
  checkout_url: string | null;
  cooldown_seconds: number | null;
  created_at: string;
  currency: string;
  currency_exponent: number;
  description: string | null;
  draft: boolean;
  draw: Draw | null;
  ends_at: string;
  entries: number;
  expected_buyers: number | null;
  id: string;
  image_url: string | null;
  invited_group: string | null;
  items: Item[];
  limit_by: ("email" | "card" | "address")[];
  limit_per_buyer: number;
  links: SaleLink[];
  listed: boolean;
  mode: "first_come" | "draw" | "waiting_room";
  order_count: number;
  paused: boolean;
  pay_within_seconds: number;
  price_note: string | null;
  products: Product[];
  public_from: string | null;
  room_opens_at: string | null;
  settled_at: string | null;
  shards: number;
  shipping: Shipping | null;
  show_winners: boolean;
  starts_at: string;
  status: "upcoming" | "open" | "paused" | "sold_out" | "ended";
  test: boolean;
  title: string;
  turnstile: boolean;
  version: number;
  waiting: number;
  waitlist: boolean;
  waitlist_size: number;
}
export interface Item {
  available: number | null;
  for_waitlist: number;
  held: number;
  image_url: string | null;
  limit_per_buyer: number | null;
  list_price: number | null;
  metadata: {
    [k: string]: never;
  } | null;
  name: string;
  options: {
    [k: string]: string;
  };
  price: number;
  product: string | null;
  sku: string;
  sold: number;
  total: number | null;
}
export interface SaleLink {
  label: string;
  url: string;
}
export interface Product {
  description: string | null;
  id: string;
  /**
   * @maxItems 20
   */
  images: string[];
  limit_per_buyer: number | null;
  name: string;
}
export interface Shipping {
  /**
   * @minItems 1
   * @maxItems 250
   */
  countries: string[];
  /**
   * @maxItems 5
   */
  rates: ShippingRate[];
}
export interface ShippingRate {
  name: string;
  price: number;
}
export interface EventPage {
  events: Event[];
  next_cursor: string;
}
export interface ExplainedRefusal {
  action: string;
  at: string;
  code:
    | "invalid_request"
    | "unauthorized"
    | "invalid_link"
    | "invalid_ticket"
    | "challenge_failed"
    | "forbidden"
    | "not_invited"
    | "not_found"
    | "method_not_allowed"
    | "not_started"
    | "ended"
    | "paused"
    | "not_your_turn"
    | "sold_out"
    | "limit_reached"
    | "wrong_state"
    | "already_exists"
    | "not_enough_stock"
    | "waitlist_full"
    | "link_expired"
    | "too_large"
    | "idempotency_mismatch"
    | "amount_mismatch"
    | "rate_limited"
    | "internal"
    | "busy";
  is_this_buyer: boolean | null;
  order: string | null;
  reference: string;
  sale: string | null;
  why: string;
}
export interface FoundBuyer {
  email: string | null;
  email_unverified: boolean;
  id: string;
  name: string | null;
}
export interface Goods {
  available: number;
  highest_price: number;
  item_count: number;
  limited_count: number;
  limited_name: string | null;
  list_price: number | null;
  lowest_price: number;
  may_return: boolean;
  total: number;
}
export interface Health {
  gate: boolean;
  ledger: boolean;
}
export interface ImportedBuyers {
  buyers: string[];
  notes: string[];
}
export interface ImportedItems {
  format: "plain" | "shopify" | "woocommerce";
  items: NewItem[];
  left_out: LeftOutRow[];
  notes: string[];
  products: Product[];
}
export interface NewItem {
  image_url?: string | null;
  limit_per_buyer?: number | null;
  list_price?: number | null;
  metadata?: {
    [k: string]: never;
  } | null;
  name: string;
  options?: {
    [k: string]: string;
  };
  price: number;
  product?: string | null;
  sku: string;
  stock: number | null;
}
export interface LeftOutRow {
  name: string;
  reason: string;
  row: number;
}
export interface IssuedLink {
  expires_at: string;
  order_id: string;
  url: string;
}
export interface ItemReport {
  made: number | null;
  name: string;
  options: {
    [k: string]: string;
  };
  product: string | null;
  refunded: number;
  revenue: number;
  seconds_to_sell_out: number | null;
  sell_through: number | null;
  sku: string;
  sold: number;
  sold_out_at: string | null;
  wanted_by: number;
}
export interface ItemStatus {
  available: number | null;
  called: number;
  sku: string;
  threshold: number;
  waiting: number;
}
export interface ItemToPick {
  name: string;
  options: {
    [k: string]: string;
  };
  orders: number;
  product: string | null;
  sku: string;
  units: number;
}
export interface LatencyBucket {
  count: number;
  within_seconds: number | null;
}
export interface LiveFigures {
  dead_webhooks: number;
  gate_up: boolean;
  latency: LatencyBucket[];
  purchases_in_flight: number;
  refusals: {
    [k: string]: number;
  };
  stream_depth: number;
}
export interface Mail {
  attempts: number;
  created_at: string;
  id: string;
  kind: "code" | "won" | "turn" | "held" | "paid" | "shipped" | "refunded" | "reminder" | "lost";
  last_error: string | null;
  next_attempt_at: string | null;
  state: "pending" | "delivered" | "dead" | "dropped";
  to: string | null;
}
export interface MailPage {
  mails: Mail[];
  next_cursor: string | null;
}
export interface Me {
  buyer: string;
  email: string | null;
  expires_at: string;
  groups: string[];
  login_url: string | null;
  logout_url: string | null;
  name: string | null;
}
export interface Me2 {
  edge_url: string | null;
  may: string[];
  name: string;
  role: "owner" | "manager" | "support" | "warehouse" | "viewer" | "shop";
}
export interface Member {
  created_at: string;
  id: number;
  name: string;
  role: "owner" | "manager" | "support" | "warehouse" | "viewer" | "shop";
}
export interface MemberWithKey {
  created_at: string;
  id: number;
  key: string;
  name: string;
  role: "owner" | "manager" | "support" | "warehouse" | "viewer" | "shop";
}
export interface OrderPage {
  next_cursor: string | null;
  orders: Order[];
}
export interface Owned {
  quantity: number;
  sku: string;
}
export interface PickList {
  items: ItemToPick[];
  orders: number;
  units: number;
}
export interface Prize {
  limit_per_buyer: number | null;
  sku: string;
  stock: number | null;
}
export interface Problem {
  challenge_spent?: boolean | null;
  challenge_unavailable?: boolean | null;
  code:
    | "invalid_request"
    | "unauthorized"
    | "invalid_link"
    | "invalid_ticket"
    | "challenge_failed"
    | "forbidden"
    | "not_invited"
    | "not_found"
    | "method_not_allowed"
    | "not_started"
    | "ended"
    | "paused"
    | "not_your_turn"
    | "sold_out"
    | "limit_reached"
    | "wrong_state"
    | "already_exists"
    | "not_enough_stock"
    | "waitlist_full"
    | "link_expired"
    | "too_large"
    | "idempotency_mismatch"
    | "amount_mismatch"
    | "rate_limited"
    | "internal"
    | "busy";
  code_limit?: "network" | "recipient" | "shop" | null;
  cooldown?: boolean | null;
  detail: string;
  limit?: number | null;
  limit_by?: "email" | "card" | "address" | null;
  login_url?: string | null;
  may_return?: boolean | null;
  now_ms?: number | null;
  payment_unavailable?: boolean | null;
  product?: string | null;
  reference?: string | null;
  retry_after_seconds?: number | null;
  sku?: string | null;
  skus?: string[] | null;
  starts_at?: string | null;
  status: number;
  title: string;
  waitlist?: boolean | null;
}
export interface ProductLimit {
  id: string;
  limit_per_buyer: number;
  skus: string[];
}
export interface Proof {
  closes_at: string;
  draw: Draw;
  entries: ProofEntry[];
  entry_count: number;
  items: Prize[];
  limit_per_buyer: number;
  next_cursor: string | null;
  products?: ProductLimit[];
  sale: string;
  signature: string;
}
export interface ProofEntry {
  excluded: boolean;
  /**
   * @minItems 1
   * @maxItems 50
   */
  lines: Line[];
  pseudonym: string;
  rank: number | null;
  won: boolean | null;
}
export interface PublicItem {
  available: number | null;
  image_url: string | null;
  limit_per_buyer: number | null;
  list_price: number | null;
  may_return: boolean;
  name: string;
  options: {
    [k: string]: string;
  };
  price: number;
  product: string | null;
  sku: string;
  total: number | null;
}
export interface PublicSale {
  admit_per_minute: number | null;
  checkout: "shop" | "stripe" | "none";
  cooldown_seconds: number | null;
  created_at: string | null;
  currency: string;
  currency_exponent: number;
  description: string | null;
  draw: Draw | null;
  ends_at: string;
  entries: number;
  id: string;
  image_url: string | null;
  invited_group: string | null;
  items: PublicItem[];
  limit_by: ("email" | "card" | "address")[];
  limit_per_buyer: number;
  links: SaleLink[];
  mode: "first_come" | "draw" | "waiting_room";
  pay_within_seconds: number;
  price_note: string | null;
  products: Product[];
  public_from: string | null;
  room_opens_at: string | null;
  shipping: Shipping | null;
  show_winners: boolean;
  starts_at: string;
  status: "upcoming" | "open" | "paused" | "sold_out" | "ended";
  test: boolean;
  title: string;
  turnstile: boolean;
  waiting: number;
  waitlist: boolean;
  waitlist_open: boolean;
  waitlist_size: number;
}
export interface PublicSalePage {
  next_cursor: string | null;
  sales: PublicSale[];
}
export interface Redelivered {
  count: number;
}
export interface RefusedRow {
  order: string | null;
  row: number;
  why: string;
}
export interface Reminder {
  is_set: boolean;
}
export interface RoomStatus {
  admit_per_minute: number | null;
  items: ItemStatus[];
  opens_at: string;
  people: number;
  public_shuffled_at: string | null;
  shuffled_at: string;
  status: "upcoming" | "open" | "paused" | "sold_out" | "ended";
}
export interface SalePage {
  next_cursor: string | null;
  sales: Sale[];
}
export interface SalePreview {
  path: string;
  url: string | null;
}
export interface SaleReport {
  as_of: string;
  asked: number;
  buyers: number;
  currency: string;
  currency_exponent: number;
  estimates: string[];
  gross: number;
  holds: number;
  holds_open: number;
  holds_paid: number;
  items: ItemReport[];
  missed_out: number;
  orders: number;
  paid_share: number | null;
  refund_due: number;
  refunded: number;
  refunded_without_item: number;
  revenue: number;
  sale: string;
  seconds_to_sell_out: number | null;
  sell_through: number | null;
  sold_out_at: string | null;
  timeline: TimelinePoint[];
  timeline_step_seconds: number;
  units_made: number | null;
  units_sold: number;
}
export interface TimelinePoint {
  at: string;
  holds: number;
  orders: number;
  revenue: number;
  units: number;
}
export interface SaleSummary {
  created_at: string | null;
  currency: string;
  currency_exponent: number;
  draw: Draw | null;
  ends_at: string;
  goods: Goods;
  id: string;
  image_url: string | null;
  invited_group: string | null;
  mode: "first_come" | "draw" | "waiting_room";
  public_from: string | null;
  starts_at: string;
  status: "upcoming" | "open" | "paused" | "sold_out" | "ended";
  test: boolean;
  title: string;
}
export interface SaleSummaryPage {
  next_cursor: string | null;
  sales: SaleSummary[];
}
export interface SearchResults {
  buyers: FoundBuyer[];
  more: boolean;
  orders: Order[];
}
export interface Shop {
  color: string | null;
  logo_url: string | null;
  name: string | null;
  sign_in: SignInWays;
  turnstile: TurnstileWidget | null;
}
export interface SignInWays {
  email: boolean;
  login_url: string | null;
  provider: string | null;
  turnstile: boolean;
}
export interface TurnstileWidget {
  script_url: string;
  site_key: string;
}
export interface StaffList {
  staff: Member[];
}
export interface Standing {
  entry: Entry | null;
  orders: Order[];
  owned: Owned[];
}
export interface TestMailResult {
  error: string | null;
}
export interface Turn {
  may_return: boolean;
  outlook: "likely" | "possible" | "unlikely";
  people: number;
  place: number | null;
  state: "before_start" | "waiting" | "called" | "sold_out";
  ticket: string;
  wait_seconds: number | null;
  waitlist: boolean;
}
export interface UploadedShipments {
  applied: boolean;
  corrected: number;
  refused: RefusedRow[];
  shipped: number;
  unchanged: number;
  warnings: string[];
}
export interface Webhook {
  attempts: number;
  event: Event;
  id: string;
  last_error: string | null;
  next_attempt_at: string | null;
  state: "pending" | "delivered" | "dead";
}
export interface WebhookPage {
  is_sending: boolean;
  next_cursor: string | null;
  webhooks: Webhook[];
}
export interface Winner {
  item: string;
  name: string;
  rank: number;
}
export interface Winners {
  winners: Winner[];
}
