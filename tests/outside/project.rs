//! The project's own assets.

use crate::stage::project;

#[test]
#[expect(clippy::disallowed_methods, reason = "the result is rounded to bytes")]
fn the_spark_texture_is_this_formula() {
    let light = |x: u32, y: u32| {
        let squared = ((f64::from(x) - 31.5).powi(2) + (f64::from(y) - 31.5).powi(2)) / 1024.0;
        image::Luma([
            (255.0 * (1.0 - squared).max(0.0).powi(2) / (1.0 + 9.0 * squared)).round() as u8
        ])
    };
    assert!(
        image::open(project("scripts/assets/spark.bmp")).unwrap().into_luma8()
            == image::GrayImage::from_fn(64, 64, light)
    );
}
