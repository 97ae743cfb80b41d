//! `env.visibility`: does a mask hide a GPU? Judged by asking the runtime again without the masks.

use super::{unset, values};
use crate::facts::Facts;
use crate::text::list;
use crate::{Finding, Status};

const ID: &str = "env.visibility";

pub(super) fn judge(facts: &Facts) -> Finding {
    if facts.masks.is_empty() {
        return Finding::new(ID, Status::Pass, "no variable hides a GPU");
    }
    let (masks, shown) = (list(&facts.masks), &facts.survey.devices);
    let hidden = facts.survey.lacks(&facts.without_masks);
    let names = list(
        hidden
            .iter()
            .map(|device| format!("{} at {}", device.label(), device.pci)),
    );

    let finding = if hidden.is_empty() && shown.is_empty() {
        Finding::new(
            ID,
            Status::Skip,
            format!("there is no GPU with or without {masks}"),
        )
    } else if hidden.is_empty() {
        Finding::new(
            ID,
            Status::Pass,
            format!("{masks} hides no GPU that the runtime can use"),
        )
    } else if shown.is_empty() {
        Finding::new(
            ID,
            Status::Fail,
            format!("{masks} hides every GPU: {names}"),
        )
        .fixed_by(unset(&facts.masks))
    } else if hidden.iter().all(|device| device.integrated) {
        Finding::new(
            ID,
            Status::Pass,
            format!("{masks} hides only the integrated {names}"),
        )
    } else {
        Finding::new(ID, Status::Warn, format!("{masks} hides {names}"))
            .fixed_by(unset(&facts.masks))
    };
    finding.with("variables", values(&facts.masks)).with(
        "hidden",
        hidden.iter().map(|device| &device.pci).collect::<Vec<_>>(),
    )
}
