import SeedbedBase
import SeedbedJSON

/// A heading such as `address.city` names a field inside an object.
package enum Heading {
    package static let depthLimit = 16

    /// The dots in `No.`, `Approx. weight`, `Price (U.S.)` and `PM2.5` separate nothing.
    package static func keys(in heading: String) -> [JSON] {
        let parts: [ByteSlice] = Bytes(heading.utf8).split(at: ".", keepingEmpty: true)
        let arePlain: Bool = parts.allSatisfy { part in
            !part.isEmpty && part.first != " " && part.last != " "
                && part.allSatisfy { $0.isAlphanumeric || !$0.isASCII || "_-$ ".utf8.contains($0) }
        }
        let hasDecimal: Bool = zip(parts, parts.dropFirst()).contains {
            $0.last?.isDigit == true && $1.first?.isDigit == true
        }
        return arePlain && !hasDecimal && parts.count <= depthLimit ? parts.map(JSON.init(utf8:)) : [JSON(heading)]
    }

    package static func joining(_ keys: [JSON]) -> String { keys.map(\.utf8.text).joined(separator: ".") }
}
