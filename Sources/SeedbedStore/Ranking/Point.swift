import Foundation
import SeedbedBase

/// A place, as a point on a sphere of radius 1. The straight line between two such grows with their distance over the
/// surface, and has no special case at a pole or at the date line.
struct Point {
    let x, y, z: Double

    /// In degrees. A longitude may be counted from -180 or from 0.
    init?(latitude: Double, longitude: Double) {
        guard abs(latitude) <= 90, (-180...360).contains(longitude) else { return nil }
        let (north, east) = (latitude * .pi / 180, longitude * .pi / 180)
        (x, y, z) = (cos(north) * cos(east), cos(north) * sin(east), sin(north))
    }

    @inline(__always) init(stored: ByteView) {
        func word(_ index: Int) -> UInt64 { stored.word(at: stored.startIndex &+ index &* 8)?.byteSwapped ?? 0 }
        let height: UInt64 = word(0)
        z = Double(bitPattern: height >> 63 == 1 ? height ^ (1 << 63) : ~height)
        (x, y) = (Double(bitPattern: word(1)), Double(bitPattern: word(2)))
    }

    /// Appends bytes that sort by `z`, and so by latitude.
    func append(to bytes: inout Bytes) {
        let height: UInt64 = z.sign == .plus ? z.bitPattern ^ (1 << 63) : ~z.bitPattern
        for word in [height, x.bitPattern, y.bitPattern] { bytes.append(bigEndian: Int(truncatingIfNeeded: word)) }
    }

    /// The square of the straight line.
    @inline(__always) func separation(from other: Point) -> Double {
        (x - other.x) * (x - other.x) + (y - other.y) * (y - other.y) + (z - other.z) * (z - other.z)
    }
}
