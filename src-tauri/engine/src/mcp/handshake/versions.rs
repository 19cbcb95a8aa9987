//! The protocol revisions that we speak, and those that a server names when it refuses one.

use serde_json::Value;

use crate::model::Fault;

/// Newest first. The last was never published, but the first SDKs spoke it.
pub const LEGACY_VERSIONS: [&str; 5] =
    ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05", "2024-10-07"];
const UNSUPPORTED_VERSION: i32 = -32022;

/// The revisions that a server named when it refused ours.
pub fn supported_versions(fault: &Fault) -> Vec<Value> {
    let data = fault.error.detail.as_deref().and_then(|data| serde_json::from_str(data).ok());
    let data: Value = data.unwrap_or_default();
    data["supported"].as_array().cloned().unwrap_or_default()
}

pub fn newest_legacy_version(fault: &Fault) -> Option<&'static str> {
    let supported = supported_versions(fault);
    LEGACY_VERSIONS.into_iter().find(|known| supported.iter().any(|it| it == known))
}

/// Whether a modern server has said that it speaks none of the legacy revisions.
pub fn offers_no_legacy(fault: &Fault) -> bool {
    fault.error.rpc_code == Some(UNSUPPORTED_VERSION)
        && !supported_versions(fault).is_empty()
        && newest_legacy_version(fault).is_none()
}
