import { SignJWT } from "jose";
import { settings } from "../settings.js";

/**
 * Vouches for a customer who is logged in at the shop.
 * @param {{id: string, name: string, groups?: string[]}} customer
 */
export function signBuyer(customer) {
  return new SignJWT({ name: customer.name, groups: customer.groups })
    .setProtectedHeader({ alg: "HS256" })
    .setSubject(customer.id)
    .setAudience("doorbuster")
    .setExpirationTime("2h")
    .sign(new TextEncoder().encode(settings.buyerSecret));
}
