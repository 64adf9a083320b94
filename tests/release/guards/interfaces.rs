//! Nothing that a release offered has gone away.

use harness::World;
use serde_json::{Value, json};

use super::{releases, today};
use crate::surface::{self, Surface};

#[tokio::test]
async fn every_released_route_field_status_command_flag_setting_metric_and_migration_is_still_there()
 {
    let (observed, document) = surface::observe(World::empty(), &today()).await;
    let today = observed.with_document(&document);
    for release in releases() {
        let lost = surface::read(&release).lost_in(&today);
        assert!(
            lost.is_empty(),
            "{} had these, which are gone or changed:\n{}",
            release.display(),
            lost.join("\n")
        );
    }
}

#[test]
fn the_loss_of_anything_observed_is_noticed() {
    for release in releases() {
        let released = surface::read(&release);
        let text = released.to_text();
        assert_eq!(released.lost_in(&Surface::from_text(&text)), [""; 0]);
        for (before, after, loss) in [
            (
                "edge GET /snapshot/index",
                "edge GET /snapshot/list",
                "edge GET /snapshot/index 200",
            ),
            (
                " .waitlist_room",
                "",
                "edge GET /snapshot/sales/{} 200: .waitlist_room",
            ),
            (
                "doorbuster order export\t",
                "doorbuster order dump\t",
                "command doorbuster order export",
            ),
            (
                " --dry-run",
                "",
                "command doorbuster sale create: --dry-run",
            ),
            (
                " --format=jsonl",
                "",
                "command doorbuster order export: --format=jsonl",
            ),
            (
                "MAX_PENDING\tread",
                "MAX_PENDING\tignored",
                "origin setting MAX_PENDING: read",
            ),
            (
                "SHOP_COLOR\tread",
                "SHOP_COLOR\tignored",
                "edge setting SHOP_COLOR: read",
            ),
            (
                "doorbuster_gate_up",
                "doorbuster_redis_up",
                "metric doorbuster_gate_up",
            ),
            (
                "sale_units\tsale ",
                "sale_units\t",
                "metric doorbuster_sale_units: sale",
            ),
            (
                "migration 0004\tchecksum=",
                "migration 0004\tchecksum=0",
                "migration 0004: checksum=",
            ),
        ] {
            let lost = released.lost_in(&Surface::from_text(&text.replace(before, after)));
            assert!(
                lost.iter().any(|line| line.starts_with(loss)),
                "{loss} is not among {lost:?}"
            );
        }
    }
}

/// What is lost when the released document is edited.
fn lost_by(edit: impl Fn(&mut Value)) -> Vec<String> {
    let mut document = surface::read_document(&crate::records().join("f30bb37"));
    let released = Surface::default().with_document(&document);
    edit(&mut document);
    released.lost_in(&Surface::default().with_document(&document))
}

#[test]
fn the_loss_of_anything_documented_is_noticed() {
    let pay = "/paths/~1admin~1orders~1{order}~1pay";
    let request = format!("{pay}/post/requestBody/content/application~1json/schema");
    let schemas = "/components/schemas";
    for (pointer, replacement, loss) in [
        (pay.to_owned(), json!({}), "POST /admin/orders/{}/pay"),
        (
            format!("{pay}/post/responses"),
            json!({}),
            "POST /admin/orders/{}/pay 422",
        ),
        (
            format!("{pay}/post/responses/422/description"),
            json!(""),
            "POST /admin/orders/{}/pay 422: code=amount_mismatch",
        ),
        (
            format!("{pay}/post/security"),
            json!([]),
            "POST /admin/orders/{}/pay: opened-by=shopKey",
        ),
        (
            format!("{request}/properties"),
            json!({}),
            "POST /admin/orders/{}/pay: .amount",
        ),
        (
            format!("{request}/required"),
            json!(["amount"]),
            "POST /admin/orders/{}/pay: .amount?",
        ),
        (
            format!("{schemas}/Payment/required"),
            json!([]),
            "GET /api/orders 200: .orders[].payments[].amount!",
        ),
        (
            format!("{schemas}/Order/properties/total/type"),
            json!("string"),
            "GET /api/orders/{} 200: .total:integer",
        ),
        (
            format!("{schemas}/EventType/enum"),
            json!(["order.held"]),
            "webhook: .type=draw.won",
        ),
    ] {
        let lost =
            lost_by(|document| *document.pointer_mut(&pointer).unwrap() = replacement.clone());
        assert!(
            lost.contains(&format!("documented {loss}")),
            "{loss} is not among {lost:?}"
        );
    }
}

#[test]
fn additions_and_a_new_layout_lose_nothing() {
    let lost = lost_by(|document| {
        let schemas = &mut document["components"]["schemas"];
        schemas["Order"]["properties"]["colour"] = json!({"type": "string"});
        schemas["Order"]["properties"]["state"] = schemas["OrderState"].clone();
        schemas["Renamed"] = schemas["Payment"].take();
        schemas["Payment"] = json!({"allOf": [{"$ref": "#/components/schemas/Renamed"}]});
        let paths = document["paths"].as_object_mut().unwrap();
        let item = paths.remove("/admin/orders/{order}").unwrap();
        paths.insert("/admin/orders/{id}".into(), item);
    });
    assert_eq!(lost, [""; 0]);
}
