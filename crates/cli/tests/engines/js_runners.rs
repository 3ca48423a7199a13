//! js_runners
