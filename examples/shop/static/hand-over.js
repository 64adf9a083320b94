// A form that is sent while its page still loads takes that page's place in the history.
document.forms[0].submit();
