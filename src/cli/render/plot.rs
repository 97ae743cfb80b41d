//! Bandwidth against size, as SVG.

use anyhow::{Result, ensure};
use plotters::prelude::*;

use super::bench::title;
use crate::report::Report;
use crate::report::bench::GpuBench;
use crate::text::{printable, rounded, size};

const PANEL: (u32, u32) = (960, 440);
/// These stay apart for readers who are colour-blind.
const COLOURS: [RGBColor; 2] = [RGBColor(0, 114, 178), RGBColor(213, 94, 0)];

/// A panel for each GPU.
pub(in crate::cli) fn plot(report: &Report) -> Result<String> {
    let gpus: Vec<&GpuBench> = report
        .bench
        .iter()
        .flat_map(|bench| &bench.gpus)
        .filter(|gpu| !gpu.pool.sweep.is_empty())
        .collect();
    ensure!(
        !gpus.is_empty(),
        "no GPU was measured, so there is nothing to plot"
    );
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (PANEL.0, PANEL.1 * gpus.len() as u32))
        .into_drawing_area();
    area.fill(&WHITE)?;
    for (panel, gpu) in area.split_evenly((gpus.len(), 1)).into_iter().zip(gpus) {
        draw(&panel, &printable(&title(report, gpu)), gpu)?;
    }
    area.present()?;
    drop(area);
    Ok(svg)
}

fn draw(
    panel: &DrawingArea<SVGBackend<'_>, plotters::coord::Shift>,
    title: &str,
    gpu: &GpuBench,
) -> Result<()> {
    let point = |figure: &crate::bench::Figure| {
        (
            (figure.buffer_bytes.unwrap_or(1) as f64).log2(),
            figure.rate,
        )
    };
    let points = || gpu.pool.sweep.iter().map(point);
    let (left, right) = points().fold((f64::MAX, 0.0), |(left, right), (x, _)| {
        (x.min(left), x.max(right))
    });
    let top = points()
        .map(|(_, rate)| rate)
        .chain(gpu.pool.peak_gb_per_s)
        .fold(0.0, f64::max);
    let (left, right) = (left.floor() - 0.5, right.ceil() + 0.5);

    let mut chart = ChartBuilder::on(panel)
        .caption(title, ("sans-serif", 18))
        .margin(16)
        .x_label_area_size(44)
        .y_label_area_size(64)
        .build_cartesian_2d(left..right, 0.0..1.1 * top)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .label_style(("sans-serif", 14))
        .x_labels((right - left) as usize + 1)
        .x_label_formatter(&|power| {
            if power.fract() == 0.0 {
                size(power.exp2() as u64)
            } else {
                String::new()
            }
        })
        .y_label_formatter(&|rate| rounded(*rate))
        .x_desc("size of each buffer")
        .y_desc("GB/s")
        .draw()?;

    let series = gpu
        .pool
        .sweep
        .chunk_by(|a, b| a.measure == b.measure)
        .zip(COLOURS)
        .map(|(series, colour)| {
            (
                format!("{}, counting {}", series[0].measure, series[0].convention),
                series.iter().map(point).collect(),
                colour,
                3,
            )
        });
    let peak = gpu.pool.peak_gb_per_s.map(|peak| {
        (
            "the bus peak".to_owned(),
            vec![(left, peak), (right, peak)],
            RGBColor(120, 120, 120),
            0,
        )
    });
    for (label, points, colour, dots) in series.chain(peak) {
        let style = colour.stroke_width(2);
        let line = LineSeries::new::<Vec<_>, _>(points, style).point_size(dots);
        chart
            .draw_series(line)?
            .label(label)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
    }
    chart
        .configure_series_labels()
        .label_font(("sans-serif", 14))
        .position(SeriesLabelPosition::LowerRight)
        .background_style(WHITE)
        .border_style(BLACK)
        .draw()?;
    Ok(())
}
