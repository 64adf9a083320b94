//! How an order was shipped.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::checked::{NO_CONTROLS_PATTERN, checked_string, one_line_within};
use crate::{limits, timestamp::Timestamp, values::WebUrl};

/// Each carrier's tracking page, up to the number, by how its name begins.
const TRACKING_PAGES: [(&str, &str); 5] = [
    (
        "dhl",
        "https://www.dhl.com/global-en/home/tracking.html?tracking-id=",
    ),
    ("fedex", "https://www.fedex.com/fedextrack/?trknbr="),
    (
        "royalmail",
        "https://www.royalmail.com/track-your-item#/tracking-results/",
    ),
    ("ups", "https://www.ups.com/track?tracknum="),
    (
        "usps",
        "https://tools.usps.com/go/TrackConfirmAction?tLabels=",
    ),
];

checked_string!(
    Carrier,
    |text| one_line_within(text, limits::TRACKING_BYTES),
    {
        "type": "string", "minLength": 1, "maxLength": limits::TRACKING_BYTES,
        "pattern": NO_CONTROLS_PATTERN
    }
);

checked_string!(
    /// Text, since many begin with zeros.
    TrackingNumber,
    |text| one_line_within(text, limits::TRACKING_BYTES),
    {
        "type": "string", "minLength": 1, "maxLength": limits::TRACKING_BYTES,
        "pattern": NO_CONTROLS_PATTERN
    }
);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ShipRequest {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub carrier: Option<Carrier>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tracking_number: Option<TrackingNumber>,
    /// For DHL, FedEx, Royal Mail, UPS and USPS, it follows from the number if it is left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tracking_url: Option<WebUrl>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Shipment {
    pub carrier: Option<Carrier>,
    pub tracking_number: Option<TrackingNumber>,
    /// Where the shopper follows the parcel.
    pub tracking_url: Option<WebUrl>,
    /// When its details were first given.
    pub shipped_at: Timestamp,
}

impl Shipment {
    /// The carrier's own page for the number, if this is a carrier that Doorbuster knows.
    pub fn carriers_page(&self) -> Option<WebUrl> {
        let page = self.carrier.as_ref()?.tracking_page()?;
        let number = self.tracking_number.as_ref()?.as_str().replace(' ', "");
        let number: String = form_urlencoded::byte_serialize(number.as_bytes()).collect();
        format!("{page}{number}").parse().ok()
    }
}

impl Carrier {
    /// It goes by whole words, so that "DHL Express" is DHL and "Upstate Couriers" is not UPS.
    fn tracking_page(&self) -> Option<&'static str> {
        let mut start = String::new();
        for word in self.as_str().split(|c: char| !c.is_alphanumeric()) {
            start.push_str(&word.to_lowercase());
            if let Some((_, page)) = TRACKING_PAGES.iter().find(|(name, _)| *name == start) {
                return Some(page);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(carrier: &str, number: &str) -> Option<String> {
        let shipment = Shipment {
            carrier: carrier.parse().ok(),
            tracking_number: number.parse().ok(),
            tracking_url: None,
            shipped_at: Timestamp::from_ms(0),
        };
        shipment.carriers_page().map(|url| url.to_string())
    }

    #[test]
    fn a_known_carrier_is_found_however_it_is_spelled() {
        for carrier in ["DHL", "dhl_express", "DHL Paket", "Fed Ex", "Royal Mail 24"] {
            assert!(
                page(carrier, "0034").unwrap().ends_with("0034"),
                "{carrier}"
            );
        }
        assert_eq!(page("Upstate Couriers", "0034"), None);
        assert_eq!(page("DHL", ""), None);
    }

    #[test]
    fn a_number_cannot_add_to_the_address() {
        let expected = "https://www.ups.com/track?tracknum=1Z9%26a%3D%23b";
        assert_eq!(page("UPS", "1Z 9&a=#b").unwrap(), expected);
    }
}
