//! The bar chart of orders a second.

use crate::contender::Contender;

const WIDTH: usize = 670;
const LONGEST_BAR: f64 = 400.0;
const FIRST_BAR_Y: usize = 44;
const ROW_HEIGHT: usize = 28;
const NOTES: [&str; 2] = [
    "Doorbuster is timed until its event feed is complete. It and 1 to 5 store, and then answer.",
    "6 and 7 answer first, and are timed until they have stored. 8 stores nothing.",
];

/// An SVG with a bar for each contender's title and rate.
pub fn draw(bars: &[(&str, f64)]) -> String {
    let highest = bars.iter().map(|(_, rate)| *rate).fold(1.0, f64::max);
    let mut shapes = String::new();
    let mut y = FIRST_BAR_Y;
    for &(title, rate) in bars {
        let width = rate / highest * LONGEST_BAR;
        let label_x = width + 6.0;
        let colour = match title {
            _ if title == Contender::Product.title() => "#c92f12",
            _ if title == Contender::WithoutRedis.title() => "#e59a8c",
            _ => "#9a948c",
        };
        shapes += &format!(
            "<g transform=\"translate(200 {y})\">\
             <text x=\"-8\" y=\"15\" text-anchor=\"end\">{title}</text>\
             <rect width=\"{width:.0}\" height=\"20\" fill=\"{colour}\"/>\
             <text x=\"{label_x:.0}\" y=\"15\">{rate:.0}</text></g>\n"
        );
        y += ROW_HEIGHT;
    }
    for note in NOTES {
        y += 17;
        shapes += &format!("<text x=\"12\" y=\"{y}\" font-size=\"12\">{note}</text>\n");
    }
    let height = y + 14;
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {height}\" \
         font-family=\"sans-serif\" font-size=\"13\">\n\
         <rect width=\"{WIDTH}\" height=\"{height}\" fill=\"#fff\"/>\n\
         <text x=\"12\" y=\"26\" font-weight=\"bold\">Orders a second on one hot item</text>\n\
         {shapes}</svg>\n"
    )
}
