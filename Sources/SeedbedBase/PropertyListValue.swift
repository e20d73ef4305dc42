import CoreFoundation
import Foundation

/// One value in a property list, XML or binary. `PropertyListSerialization` has the same reader, but converts every
/// dictionary afterwards, which takes several times as long as the reading.
package struct PropertyListValue {
    package enum Content {
        /// In UTF-8.
        case string(Bytes)
        case boolean(Bool)
        case number(NSNumber)
        case date(Date)
        case data(Data)
        case array([PropertyListValue])
        /// In no order.
        case dictionary([(key: PropertyListValue, value: PropertyListValue)])
        /// A string that has half of a surrogate pair.
        case damagedString
        case other
    }

    private let object: AnyObject

    /// Nil if it is damaged.
    package init?(parsing bytes: Bytes) {
        guard let data = CFDataCreate(nil, bytes, bytes.count),
            let root = CFPropertyListCreateWithData(nil, data, 0, nil, nil)
        else { return nil }
        object = root.takeRetainedValue()
    }

    private init?(_ pointer: UnsafeRawPointer?) {
        guard let pointer else { return nil }
        object = Unmanaged<AnyObject>.fromOpaque(pointer).takeUnretainedValue()
    }

    package var content: Content {
        switch CFGetTypeID(object) {
        case CFStringGetTypeID(): Self.utf8(of: typed()).map(Content.string) ?? .damagedString
        case CFBooleanGetTypeID(): .boolean(object === kCFBooleanTrue)
        case CFNumberGetTypeID(): (object as? NSNumber).map(Content.number) ?? .other
        case CFDateGetTypeID(): .date(Date(timeIntervalSinceReferenceDate: CFDateGetAbsoluteTime(typed())))
        case CFDataGetTypeID(): .data(Data(Self.bytes(of: typed())))
        case CFArrayGetTypeID(): .array(Self.elements(of: typed()))
        case CFDictionaryGetTypeID(): .dictionary(Self.members(of: typed()))
        default: .other
        }
    }

    /// Only for the type that its type id names.
    private func typed<Object: AnyObject>() -> Object {
        Unmanaged<Object>.fromOpaque(Unmanaged.passUnretained(object).toOpaque()).takeUnretainedValue()
    }

    private static func utf8(of string: CFString) -> Bytes? {
        CFStringCreateExternalRepresentation(nil, string, CFStringBuiltInEncodings.UTF8.rawValue, 0).map(bytes)
    }

    private static func bytes(of data: CFData) -> Bytes {
        withExtendedLifetime(data) {
            Bytes(UnsafeBufferPointer(start: CFDataGetBytePtr(data), count: CFDataGetLength(data)))
        }
    }

    private static func elements(of array: CFArray) -> [PropertyListValue] {
        (0..<CFArrayGetCount(array)).compactMap { PropertyListValue(CFArrayGetValueAtIndex(array, $0)) }
    }

    private static func members(of dictionary: CFDictionary) -> [(key: PropertyListValue, value: PropertyListValue)] {
        var keys = [UnsafeRawPointer?](repeating: nil, count: CFDictionaryGetCount(dictionary))
        var values: [UnsafeRawPointer?] = keys
        return withExtendedLifetime(dictionary) {
            CFDictionaryGetKeysAndValues(dictionary, &keys, &values)
            return Array(zip(keys.compactMap(PropertyListValue.init), values.compactMap(PropertyListValue.init)))
        }
    }
}
