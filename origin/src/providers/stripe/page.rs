//! What Stripe's hosted page is to show and ask for an order.

use std::fmt::Display;

use doorbuster_shared::checkout::{LimitBy, Shipping};
use doorbuster_shared::order::OrderLine;
use doorbuster_shared::sale::Sale;
use doorbuster_shared::visit::{Language, Visit};
use url::Url;

use super::{Form, Units};
use crate::model::OrderRow;

/// Stripe takes no longer name for a product.
const NAME_CHARS: usize = 250;

pub struct Page<'a> {
    pub sale: &'a Sale,
    pub row: &'a OrderRow,
    pub visit: &'a Visit,
    /// Which of the order's pages it is.
    pub number: u32,
}

/// Stripe's nested parameters, such as `line_items[0][quantity]`.
#[derive(Default)]
struct Fields(Form);

impl Fields {
    fn add(&mut self, name: impl Display, value: impl Display) {
        self.0.push((name.to_string(), value.to_string()));
    }
}

impl Page<'_> {
    /// It has no `expires_at`: Stripe's least is 30 minutes, so the origin expires the page itself.
    pub(super) fn form(&self, units: Units) -> Form {
        let Self {
            sale, row, visit, ..
        } = self;
        let terms = &sale.terms;
        let order_page = format!("{}/orders/{}", visit.site, row.id);
        let mut fields = Fields::default();
        fields.add("mode", "payment");
        fields.add("payment_intent_data[capture_method]", "manual");
        fields.add("payment_intent_data[description]", &terms.title);
        fields.add("client_reference_id", row.id);
        for metadata in ["metadata", "payment_intent_data[metadata]"] {
            fields.add(format_args!("{metadata}[doorbuster_order]"), row.id);
            fields.add(format_args!("{metadata}[doorbuster_sale]"), &sale.id);
        }
        fields.add("success_url", format_args!("{order_page}?from=stripe"));
        fields.add("cancel_url", order_page);
        fields.add("locale", locale(visit.language));
        if let Some(email) = &row.email {
            fields.add("customer_email", email);
        }
        if terms.automatic_tax {
            fields.add("automatic_tax[enabled]", true);
        }
        for (index, line) in row.lines.iter().enumerate() {
            self.add_line(&mut fields, index, line, units);
        }
        match &terms.shipping {
            Some(shipping) => self.add_shipping(&mut fields, shipping, units),
            None if terms.limit_by.contains(&LimitBy::Address) => {
                fields.add("billing_address_collection", "required");
            }
            None => {}
        }
        fields.0
    }

    pub(super) fn rate_names(&self) -> Vec<String> {
        let rates = self.sale.terms.shipping.iter().flat_map(|it| &it.rates);
        rates.map(|rate| rate.name.to_string()).collect()
    }

    fn add_line(&self, fields: &mut Fields, index: usize, line: &OrderLine, units: Units) {
        let item = self.sale.item(&line.sku);
        let name = item.map_or(line.sku.as_str(), |item| item.name.as_str());
        let name: String = name.chars().take(NAME_CHARS).collect();
        let price = format!("line_items[{index}][price_data]");
        fields.add(format_args!("line_items[{index}][quantity]"), line.quantity);
        fields.add(format_args!("{price}[currency]"), self.currency());
        fields.add(
            format_args!("{price}[unit_amount]"),
            units.for_stripe(line.price.get()),
        );
        fields.add(format_args!("{price}[product_data][name]"), name);

        let own = item.and_then(|item| item.image_url.as_ref());
        let of_product = self
            .sale
            .product_of(&line.sku)
            .and_then(|it| it.images.first());
        let picture = own.or(of_product).or(self.sale.terms.image_url.as_ref());
        // Stripe refuses the whole page for an address that is not ASCII.
        if let Some(url) = picture.and_then(|url| Url::parse(url.as_str()).ok()) {
            fields.add(format_args!("{price}[product_data][images][0]"), url);
        }
    }

    fn add_shipping(&self, fields: &mut Fields, shipping: &Shipping, units: Units) {
        for (index, country) in shipping.countries.iter().enumerate() {
            let name = format_args!("shipping_address_collection[allowed_countries][{index}]");
            fields.add(name, country);
        }
        for (index, rate) in shipping.rates.iter().enumerate() {
            let data = format!("shipping_options[{index}][shipping_rate_data]");
            let amount = units.for_stripe(rate.price.get());
            fields.add(format_args!("{data}[type]"), "fixed_amount");
            fields.add(format_args!("{data}[display_name]"), &rate.name);
            fields.add(format_args!("{data}[fixed_amount][amount]"), amount);
            fields.add(
                format_args!("{data}[fixed_amount][currency]"),
                self.currency(),
            );
        }
    }

    fn currency(&self) -> String {
        self.sale.terms.currency.as_str().to_ascii_lowercase()
    }
}

/// English is also what a shopper gets whose own language the pages lack, and Stripe has many more.
fn locale(language: Language) -> &'static str {
    match language {
        Language::English => "auto",
        Language::Chinese => "zh",
        other => other.as_str(),
    }
}
