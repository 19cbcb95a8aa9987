// Slows down a value that may change with every update.

import { useEffect, useRef, useState } from "react";

/** Follows `value` at once after a quiet spell, and otherwise once in `interval`. */
export function useThrottled<T>(value: T, interval: number): T {
  const [passed, setPassed] = useState(value);
  const passedAt = useRef(Number.NEGATIVE_INFINITY);
  useEffect(() => {
    if (value === passed) return undefined;
    const pass = () => {
      passedAt.current = performance.now();
      setPassed(value);
    };
    const timer = setTimeout(pass, Math.max(0, passedAt.current + interval - performance.now()));
    return () => clearTimeout(timer);
  }, [value, passed, interval]);
  return passed;
}
