use super::*;

/// Few enough for a debug build, and still too many for the census to be exact.
const CROWD: Scenario = Scenario {
    shoppers: 6_000,
    units: 200,
    isolates: 12,
    data_centres: 3,
    ..ROOM
};

#[track_caller]
fn assert_sells_out_in_key_order(scenario: Scenario) -> Figures {
    let figures = measure(scenario, 1);
    assert!(figures.in_key_order >= 0.95, "{figures:?}");
    assert!(figures.scripts_vs_key_order <= 1.1, "{figures:?}");
    assert!(figures.purchases_for_unit <= 3.0, "{figures:?}");
    assert!(figures.seconds_to_sell_out <= 120.0, "{figures:?}");
    assert_eq!(figures.units_left, 0.0);
    assert!(figures.estimates.missed_out_error < 0.01, "{figures:?}");
    assert!(figures.estimates.wanted_by_error < 0.1, "{figures:?}");
    figures
}

#[test]
fn a_room_sells_out_in_key_order_however_many_have_left() {
    for no_shows in [0.0, 0.9] {
        let figures = assert_sells_out_in_key_order(Scenario { no_shows, ..CROWD });
        assert!(figures.good_places >= 0.9, "{figures:?}");
        assert!(figures.winners_told_unlikely < 0.1, "{figures:?}");
        assert!(figures.winners_good_waits > 0.8, "{figures:?}");
    }
}

#[test]
fn first_come_fails_the_same_measures() {
    let figures = measure(CROWD.first_come(), 1);
    assert!(figures.scripts_vs_present > 2.0, "{figures:?}");
    assert!(figures.in_key_order < 0.5, "{figures:?}");
}

#[test]
fn a_sudden_crowd_after_the_shuffle_is_not_taken_for_a_small_one() {
    assert_sells_out_in_key_order(Scenario {
        shoppers: 20_000,
        isolates: 60,
        lapses: 0.0,
        ..CROWD.with_late_crowd("Late", 5_000)
    });
}

#[test]
fn a_crowd_that_is_smaller_than_the_stock_hears_its_call_within_five_seconds() {
    for shoppers in [150, 900] {
        let figures = measure(ROOM.with_small_crowd(shoppers), 1);
        assert!(figures.seconds_to_last_call <= 5.0, "{figures:?}");
    }
}
