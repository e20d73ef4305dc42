import SeedbedBase

/// A way into a value.
package struct JSONPath: Sendable, CustomStringConvertible {
    /// Keys as strings and array indexes as numbers.
    package let steps: [JSON]

    package init(_ steps: [JSON] = []) { self.steps = steps }

    package static func + (path: JSONPath, key: JSON) -> JSONPath { JSONPath(path.steps + [key]) }
    package static func + (path: JSONPath, index: Int) -> JSONPath { path + JSON(index) }
    package static func + (path: JSONPath, rest: JSONPath) -> JSONPath { JSONPath(path.steps + rest.steps) }

    /// RFC 6901.
    package var pointer: String {
        var text: Bytes = []
        for step in steps {
            text.append(ascii: "/")
            for byte in step.utf8 {
                switch byte {
                case "~": text.append(literal: "~0")
                case "/": text.append(literal: "~1")
                default: text.append(byte)
                }
            }
        }
        return text.text
    }

    /// As in `[3].address.city`, with unusual keys in quotes.
    package var description: String {
        var text = ""
        for step in steps {
            let isPlain = step.utf8.allSatisfy { $0.isAlphanumeric || $0 == "_" || $0 == "-" }
            if step.kind == .string, isPlain, !step.isEmpty {
                text += (text.isEmpty ? "" : ".") + step.utf8.text
            } else {
                text += "[\(step.brief)]"
            }
        }
        return text
    }
}

/// Something wrong inside a value. The reason includes the remedy.
package struct Violation: Sendable {
    package let path: JSONPath
    package let reason: String

    package init(at path: JSONPath, _ reason: String) {
        self.path = path
        self.reason = reason
    }
}
