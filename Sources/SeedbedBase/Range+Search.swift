extension Range<Int> {
    /// The first that passes a test which all after it pass too, by binary search; the upper bound if none does.
    @inlinable @inline(__always) package func firstPassing(_ test: (Int) throws -> Bool) rethrows -> Int {
        var low: Int = lowerBound
        var high: Int = upperBound
        while low < high {
            let middle: Int = low + (high - low) / 2
            if try test(middle) { high = middle } else { low = middle + 1 }
        }
        return low
    }

    /// The same, in fewer steps if that one is near the start.
    @inlinable @inline(__always) package func firstPassingNearStart(_ test: (Int) throws -> Bool) rethrows -> Int {
        var low: Int = lowerBound
        var step = 1
        while step < upperBound - low, try !test(low + step - 1) {
            low += step
            step *= 4
        }
        return try (low..<upperBound).prefix(step).firstPassing(test)
    }
}
