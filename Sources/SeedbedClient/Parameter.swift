import Foundation

extension Seedbed {
    /// How a field is compared with a value.
    public enum Comparison: String, Sendable {
        case equals = "eq"
        case differsFrom = "ne"
        case below = "lt"
        case atMost = "lte"
        case above = "gt"
        case atLeast = "gte"
        /// In text, ignoring case and accents; in an array, as an element.
        case contains
        /// Ignores case and accents.
        case startsWith = "startswith"
        /// Takes `true` or `false`. An absent field counts as null.
        case isNull = "null"
    }

    /// One part of a query. A record must pass all of them.
    public struct Parameter: Sendable {
        private let name: String
        private let value: String
        /// For `or`, the filters that it offers.
        private var alternatives: [Parameter]?

        /// Compares a field, which may be dotted (`address.city`), with text, a number or a boolean. Through an
        /// array or children, one element that passes is enough.
        public static func field(_ name: String, _ test: Comparison, _ value: some CustomStringConvertible) -> Self {
            Self(name: "\(name)__\(test.rawValue)", value: value.description)
        }

        /// Compares a timestamp field with a date, to the nearest millisecond.
        public static func field(_ name: String, _ test: Comparison, _ date: Date) -> Self {
            // The format cuts digits off, and a Double often lies just below the millisecond that it stands for.
            field(name, test, Date.ISO8601FormatStyle(includingFractionalSeconds: true).format(date + 0.0005))
        }

        /// Matches any of the values.
        public static func field(_ name: String, in values: [some CustomStringConvertible]) -> Self {
            let elements: [String] = values.map { value in
                guard !(value is any Numeric || value is Bool) else { return value.description }
                return String(decoding: (try? JSONEncoder().encode(value.description)) ?? Data(), as: UTF8.self)
            }
            return Self(name: "\(name)__in", value: "[\(elements.joined(separator: ","))]")
        }

        /// Matches records that pass at least one of these `field` tests. A query may have one such choice.
        public static func or(_ filters: Self...) -> Self { Self(name: "or", value: "", alternatives: filters) }

        /// Matches records with this text anywhere in them, ignoring case and accents.
        public static func search(_ text: String) -> Self { Self(name: "q", value: text) }

        /// Sorts by these fields; `-name` is descending.
        public static func sort(_ fields: String...) -> Self {
            Self(name: "sort", value: fields.joined(separator: ","))
        }

        /// Answers in a language, and sorts by its rules. It takes a tag such as `pt-BR`.
        public static func translate(_ language: String) -> Self { Self(name: "translate", value: language) }

        /// Gives the best matches for what has been typed so far, the best first.
        public static func suggest(_ typed: String) -> Self { Self(name: "suggest", value: typed) }

        /// Puts the records that these references lead to into the answer. `state.country` follows two.
        public static func expand(_ references: String...) -> Self {
            Self(name: "expand", value: references.joined(separator: ","))
        }

        /// Gives the nearest records first. The place is in degrees.
        public static func near(latitude: Double, longitude: Double) -> Self {
            Self(name: "near", value: "\(latitude),\(longitude)")
        }

        /// Leaves out the records that are further than this from the place that ``near(latitude:longitude:)`` names.
        public static func within(metres: Double) -> Self { Self(name: "within", value: "\(metres)m") }

        /// Any other parameter of the API, such as `limit`, `offset` or `fields`.
        public static func named(_ name: String, _ value: some CustomStringConvertible) -> Self {
            Self(name: name, value: value.description)
        }

        static func query(_ parameters: [Self]) throws -> String {
            let choices: [[Self]] = parameters.compactMap(\.alternatives)
            guard choices.count <= 1, choices.allSatisfy({ !$0.isEmpty && $0.allSatisfy { $0.alternatives == nil } })
            else {
                throw Failure.invalidRequest("A query may have one .or, with one or more .field tests in it.")
            }
            let pairs: [Self] = parameters.flatMap {
                $0.alternatives?.map { named("or", "\($0.name)=\($0.value)") } ?? [$0]
            }
            return pairs.map { "\($0.name.escaped)=\($0.value.escaped)" }.joined(separator: "&")
        }
    }
}
