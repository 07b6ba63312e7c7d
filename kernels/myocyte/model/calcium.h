/* The sarcoplasmic reticulum (SR) and the calcium buffers. */

typedef struct {
    real release;      /* into the dyad, in mM/ms of the SR's volume */
    real leak, uptake; /* into the dyad and out of the cytosol, in mM/ms of the cytosol's volume */
} Reticulum;

EQUATION Reticulum sarcoplasmic_reticulum(const Cell *y, Cell *rate)
{
    /* The release channel is resting, open, inactivated, or both resting and inactivated. */
    const real Rri = 1 - y->Rr - y->Ro - y->Ri;
    const real load = 15 - 14 * hill(y->CaSR, 0.45, 2.5);
    const real k_open = 10 / load * SQUARE(y->Ca[DYAD]), k_inactivate = 0.5 * load * y->Ca[DYAD];
    const real recovering = 0.005 * Rri - k_inactivate * y->Rr;
    const real opening = k_open * y->Rr - 0.06 * y->Ro;
    const real inactivating = k_inactivate * y->Ro - 0.005 * y->Ri;
    const real closing = 0.06 * y->Ri - k_open * Rri;

    rate->Rr = recovering - opening;
    rate->Ro = opening - inactivating;
    rate->Ri = inactivating - closing;

    /* The SERCA pump is reversible. */
    const real forward = pow(y->Ca[CYTOSOL] / 0.246e-3, 1.787), reverse = pow(y->CaSR / 1.7, 1.787);
    Reticulum J;

    J.release = 25 * y->Ro * (y->CaSR - y->Ca[DYAD]);
    J.leak = 5.348e-6 * (y->CaSR - y->Ca[DYAD]);
    J.uptake = 2.86e-4 * (forward - reverse) / (1 + forward + reverse);
    return J;
}

/* The sites on the sarcolemma that face one space. */
EQUATION void membrane_buffers(const Cell *y, int c, constant low, constant high, Cell *rate)
{
    rate->Lo[c] = binding(100, y->Ca[c], low - y->Lo[c], 1.3, y->Lo[c]);
    rate->Hi[c] = binding(100, y->Ca[c], high - y->Hi[c], 0.03, y->Hi[c]);
}

EQUATION void calcium_buffers(const Cell *y, Cell *rate)
{
    const real Ca = y->Ca[CYTOSOL];
    const real troponin = 0.14 - y->TnCa - y->TnMg, myosin = 0.14 - y->MyCa - y->MyMg; /* vacant */

    rate->TnL = binding(32.7, Ca, 0.07 - y->TnL, 0.0196, y->TnL);
    rate->TnCa = binding(2.37, Ca, troponin, 3.2e-5, y->TnCa);
    rate->TnMg = binding(0.003, MG_IN, troponin, 3.33e-3, y->TnMg);
    rate->MyCa = binding(13.8, Ca, myosin, 4.6e-4, y->MyCa);
    rate->MyMg = binding(0.0157, MG_IN, myosin, 5.7e-5, y->MyMg);
    rate->SRB = binding(100, Ca, 0.0171 - y->SRB, 0.06, y->SRB);
    rate->Csq = binding(100, y->CaSR, 2.7 - y->Csq, 65, y->Csq);
    membrane_buffers(y, DYAD, 4.62e-4 * VOL_CYTOSOL / VOL_DYAD, 1.65e-4 * VOL_CYTOSOL / VOL_DYAD,
                     rate);
    membrane_buffers(y, SUB, 0.03738 * VOL_CYTOSOL / VOL_SUB, 0.01335 * VOL_CYTOSOL / VOL_SUB,
                     rate);
}
